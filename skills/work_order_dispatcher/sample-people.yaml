people:
  - name: tech-1
    skills: [plumbing]
    capacity: 3
    timezone: Europe/Berlin
    shifts: Mon-Fri 08:00-17:00
  - name: tech-2
    skills: [electrical, lifts]
    capacity: 2
    timezone: Europe/Berlin
    shifts: Mon-Fri 07:00-15:00
  - name: tech-3
    skills: [electrical, plumbing]
    capacity: 2
    timezone: Europe/London
    shifts: Mon-Sat 06:00-14:00
  - name: tech-4
    skills: [hvac]
    capacity: 4
    timezone: Europe/Berlin
    leave: 2026-12-28..2027-01-08
