skills_index: {}
