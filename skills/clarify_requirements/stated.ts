const HEADING = /^[#*_\s]*(acceptance criteria|done when|definition of done|验收标准|验收条件|完成标准)[*_:：\s]*$/i;
const ITEM = /^(\s*)(?:[-*+•]\s+|\d+(?:[.)]\s+|[、）]))(?:\[[ xX]\]\s*)?(\S.*)$/;

/** Splits an issue into the list under its own heading for acceptance criteria, and the rest. */
export function statedCriteria(request: string): { criteria: string[]; rest: string } {
  const lines = request.split(/\r?\n/);
  const start = lines.findIndex((line) => HEADING.test(line));
  const criteria: string[] = [];
  let listIndent: number | undefined;
  let afterBlank = false;
  let end = start + 1;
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
    end++;
  }
  return {
    criteria,
    rest: lines
      .toSpliced(start, end - start)
      .join("\n")
      .trim(),
  };
}
