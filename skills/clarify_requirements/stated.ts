const HEADING = /^[#*_\s]*(acceptance criteria|done when|definition of done|验收标准|验收条件|完成标准)[*_:：\s]*$/i;
const ITEM = /^(\s*)(?:[-*+•]\s+|\d+(?:[.)]\s+|[、）]))(?:\[[ xX]\]\s*)?(\S.*)$/;

/** The list under an issue's own heading for acceptance criteria. Indented lines belong to the item above. */
export function statedCriteria(request: string): string[] {
  const lines = request.split(/\r?\n/);
  const start = lines.findIndex((line) => HEADING.test(line));
  const criteria: string[] = [];
  let listIndent: number | undefined;
  let afterBlank = false;
  for (const line of start < 0 ? [] : lines.slice(start + 1)) {
    const [, indent = "", item] = ITEM.exec(line) ?? [];
    const isBlank = line.trim() === "";
    if (item !== undefined && indent.length <= (listIndent ?? Infinity)) {
      listIndent = indent.length;
      criteria.push(item.trim());
    } else if (!isBlank) {
      const continues = line.search(/\S/) > (listIndent ?? 0) || !(afterBlank || /^\s*#|[:：]\W*$/.test(line));
      if (criteria.length === 0 || !continues) break;
      criteria.push(`${criteria.pop()} ${line.trim()}`);
    }
    afterBlank = isBlank;
  }
  return criteria;
}
