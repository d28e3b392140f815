// Chooses the page's language, and loads its words. `ui/src/browser/language.rs` declares these for the page.

const KEY = "drover.language.1";
const [ENGLISH, CHINESE] = ["en", "zh-Hans"];

/** By section, the translation of each English template. `editor` has the page's own words. */
let sections = {};

async function load(language) {
  sections = language === CHINESE ? await (await fetch(new URL(`${CHINESE}.json`, import.meta.url))).json() : {};
  document.documentElement.lang = language;
}

/** Storage that is switched off throws, and then a choice lasts as long as the page. */
function remembered(choice) {
  try {
    return choice ? localStorage.setItem(KEY, choice) : localStorage.getItem(KEY);
  } catch {
    return undefined;
  }
}

/** The user's last choice, or else whichever of the two the browser lists first. */
export function loadLanguage() {
  const wanted = [remembered(), ...navigator.languages].find((tag) => /^(en|zh)\b/i.test(tag));
  return load(/^zh/i.test(wanted) ? CHINESE : ENGLISH).catch(console.warn);
}

export async function switchLanguage() {
  const other = document.documentElement.lang === CHINESE ? ENGLISH : CHINESE;
  await load(other);
  remembered(other);
}

export function joinedWords(areOwn) {
  const chosen = Object.entries(sections).filter(([name]) => (name === "editor") === areOwn);
  return chosen.flatMap(([, entries]) => Object.entries(entries).flat()).join("\0");
}

export const t = (english) => sections.editor?.[english] ?? english;
