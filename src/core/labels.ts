// How a label may be spelled in a user's file.

/** Zero-width spaces, soft hyphens and marks of direction. The joiners stay, since emoji and Persian need them. */
const HIDDEN = /(?![\u200C\u200D])\p{Cf}/gu;

/** What programs write for an empty cell. "None" and "N/A" are not here, since people use them as labels. */
const MISSING =
  /^(?:[-+]?(?:NaN|nan|NAN)|NaT|NA|NULL|Null|null|undefined|\\N|np\.nan|pd\.NA|<(?:NA|null|nil)>|\((?:null|blank)\))$/;
const SHEET_ERROR =
  /^#(?:N\/[AD]|NV|DIV\/0!|(?:NAME|NOM)\?|(?:REF|VALUE|NUM|NULL|SPILL|CALC|ERROR|BEZUG|WERT|VALEUR|¡VALOR|¡REF)!)$/;

/** A label without the characters that can't be seen. */
export function tidyLabel(text: string): string {
  return text.replace(HIDDEN, "").normalize().replace(/\s+/g, " ").trim();
}

/** Equal for two spellings of one label: they differ in case, spacing, typography or a final full stop, or as 1 and 1.0. */
export function labelKey(text: string): string {
  return tidyLabel(text.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}/gu, ""))
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[\p{Pd}−]/gu, "-")
    .replace(/(?<=[^.])\.$/, "")
    .replace(/^\+?(-?\d+)(?:\.0+|,00?)?$/, "$1");
}

/** The one label that a text spells. A text that could be two of them is neither, unless it is one exactly. */
export function findLabel(text: string, labels: readonly string[]): string | undefined {
  if (labels.includes(text)) return text;
  const key = labelKey(text);
  const alike = labels.filter((label) => labelKey(label) === key);
  return alike.length === 1 ? alike[0] : undefined;
}

/** Such as #N/A or #REF!. */
export function isSheetError(text: string): boolean {
  return SHEET_ERROR.test(text);
}

export function isMissingValue(text: string): boolean {
  return text.length < 30 && (MISSING.test(tidyLabel(text)) || isSheetError(tidyLabel(text)));
}
