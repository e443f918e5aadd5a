"""Write monitor/adherence/data from Unicode's CLDR and Unihan, and the character properties in the `regex` library.

    npm install --prefix build cldr-core@48.2.0 cldr-localenames-full@48.2.0 cldr-misc-full@48.2.0
    python scripts/generate_alphabets.py build/node_modules /usr/share/unicode/Unihan_OtherMappings.txt.bz2

The Unihan file is in Debian's package unicode-data.

Run it again after adding a language to additions.py. New data changes the rule's version.
"""

from __future__ import annotations

import argparse
import bz2
import json
import re
import shutil
import sys
import unicodedata
from collections import defaultdict
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

import langcodes
import regex
from langcodes.data_dicts import MACROLANGUAGES

from monitor.adherence import additions
from monitor.adherence.writing import HAN, LETTER_BY_LETTER, charsets_holding, charsets_of, scripts_of

OUTPUT = Path(__file__).parent.parent / "monitor" / "adherence" / "data"
LICENCE = "Unicode-3.0: see LICENSE-Unicode.txt"
EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))
CATEGORIES = {  # a later entry overrides an earlier one; what none matches is a control, private or unassigned
    "letter": r"\p{L}",
    "mark": r"\p{M}",
    "number": r"\p{N}",
    "punctuation": r"[\p{P}\p{S}]",
    "emoji": r"[\p{Emoji_Presentation}\u20e3[\p{Extended_Pictographic}--[\x00-\u25ff\p{scx=Han}]]]",
    "blank": r"[\p{White_Space}\p{Cf}\p{Variation_Selector}\u2800]",  # the last is the blank Braille cell
}
WIDE = r"[\p{ea=W}\p{ea=F}\p{ea=H}]&&[\u3000-\uffff]"


class Cldr:
    def __init__(self, packages: Path) -> None:
        self.packages = packages
        self.version = self.read("cldr-misc-full/package.json")["version"]
        self.likely = self.read("cldr-core/supplemental/likelySubtags.json")["supplemental"]["likelySubtags"]

    def read(self, path: str) -> Any:
        return json.loads((self.packages / path).read_text(encoding="utf-8"))

    def english_names(self, kind: str) -> dict[str, str]:
        names = self.read(f"cldr-localenames-full/main/en/{kind}.json")["main"]["en"]["localeDisplayNames"]
        return dict(names[kind])

    def usual_script(self, language: str) -> str:
        return str(self.likely[language].split("-")[1]) if language in self.likely else ""

    def exemplars(self) -> dict[str, dict[str, str]]:
        locales = sorted(path.name for path in (self.packages / "cldr-misc-full/main").iterdir())
        return {
            tag: self.read(f"cldr-misc-full/main/{tag}/characters.json")["main"][tag]["characters"] for tag in locales
        }

    def living_languages(self) -> set[str]:
        territories = self.read("cldr-core/supplemental/territoryInfo.json")["supplemental"]["territoryInfo"]
        return {tag.split("_")[0] for info in territories.values() for tag in info.get("languagePopulation", ())}


def members(exemplars: str) -> set[str]:
    """The characters of a CLDR set such as `[a ä {ch} \\u200C]`."""
    unescaped = re.sub(r"\\u([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), exemplars)
    clusters = re.findall(r"\{(.+?)\}|([^\s\\\[\]])", unescaped)
    return {char for cluster in clusters for char in unicodedata.normalize("NFC", "".join(cluster))}


def listed_letters(language: str, script: str, exemplars: dict[str, str]) -> str:
    """What the rule cannot derive from the script alone."""
    letters, auxiliary = members(exemplars["exemplarCharacters"]), members(exemplars["auxiliary"])
    if script == "Latn":
        letters |= members(exemplars["punctuation"]) & set("¿¡")
    if script == "Cyrl":
        letters |= {char for char in auxiliary if unicodedata.combining(char)}  # stress marks
    if HAN in scripts_of(script):
        ideographs = letters | {char for char in auxiliary if regex.match(r"\p{Han}", char)}
        letters = {char for char in ideographs if not charsets_holding(char) & charsets_of(language, script, "")}
    for whole in scripts_of(script) - LETTER_BY_LETTER:
        letters = {char for char in letters if not regex.match(rf"\p{{scx={whole}}}", char)}
    return "".join(char for char in letters if not char.isascii())


def standard_ideographs(unihan: str) -> set[str]:
    """China's Table of General Standard Chinese Characters (2013), where it goes beyond GB 2312 (1980)."""
    table = {chr(int(code, 16)) for code in re.findall(r"^U\+(\w+)\tkTGH\t", unihan, re.MULTILINE)}
    return {char for char in table if not charsets_holding(char) & charsets_of("zh", "Hans", "")}


def alphabets(cldr: Cldr, unihan: str) -> dict[str, Any]:
    letters: dict[str, set[str]] = defaultdict(set)
    for tag, exemplars in cldr.exemplars().items():
        if members(exemplars["exemplarCharacters"]):
            parsed = langcodes.Language.get(tag, normalize=False)
            language = str(parsed.language)
            script = parsed.script or cldr.usual_script(language)
            letters[f"{language}-{script}"].update(listed_letters(language, script, exemplars))
    letters["zh-Hans"] |= standard_ideographs(unihan)
    names = cldr.english_names("languages")
    with_letters = {key.split("-")[0] for key in (*letters, *additions.LETTERS)}
    varieties = {code for code, macrolanguage in MACROLANGUAGES.items() if macrolanguage in with_letters}
    candidates = with_letters | varieties | cldr.living_languages() | {code for code in names if "-" not in code}
    languages = {
        code: [names.get(code) or langcodes.Language.make(code).language_name(), cldr.usual_script(code)]
        for code in sorted(candidates - {"und"})
        if cldr.usual_script(code)
    }
    return {
        "source": {
            "cldr": cldr.version,
            "unihan": re.findall(r"Unicode [Vv]ersion:? (\S+)", unihan)[0],
            "licence": LICENCE,
        },
        "languages": languages,
        "macrolanguages": {code: MACROLANGUAGES[code] for code in languages if code in MACROLANGUAGES},
        "regional_scripts": {
            tag: likely.split("-")[1]
            for tag, likely in cldr.likely.items()
            if re.fullmatch(r"[a-z]+-[A-Z]{2}", tag) and tag.split("-")[0] in languages
        },
        "letters": {key: "".join(sorted(chars)) for key, chars in sorted(letters.items())},
    }


def code_points(character_class: str) -> list[int]:
    runs = regex.finditer(f"[{character_class}]+", EVERY_CHARACTER, flags=regex.V1)
    return [code for run in runs for code in range(*run.span())]


def characters(cldr: Cldr) -> dict[str, Any]:
    """Unicode as runs of code points that share a script, script extensions, category and width."""
    names = cldr.english_names("scripts")
    composite = {"Hanb", "Hans", "Hant", "Jamo", "Jpan", "Kore", "Hntl"}
    scripts = sorted({*cldr.read("cldr-core/scriptMetadata.json")["scriptMetadata"], "Zinh", "Zyyy"} - composite)
    script_of = {code: script for script in scripts for code in code_points(rf"\p{{sc={script}}}")}
    extensions = defaultdict(list)
    for script in scripts:
        for code in code_points(rf"\p{{scx={script}}}"):
            extensions[code].append(script)
    category = {code: name for name, pattern in CATEGORIES.items() for code in code_points(pattern)}
    wide = set(code_points(WIDE))

    def properties(code: int) -> str:
        width = "wide" if code in wide else ""
        return (
            f"{script_of.get(code, 'Zzzz')};{' '.join(extensions.get(code, ()))};{category.get(code, 'broken')};{width}"
        )

    runs = {next(codes): key for key, codes in groupby(range(len(EVERY_CHARACTER)), properties)}
    distinct = sorted(set(runs.values()))
    return {
        "source": {"regex": version("regex"), "licence": LICENCE},
        "scripts": {script: names.get(script, script) for script in scripts},
        "composing": "".join(map(chr, code_points(r"\p{NFC_Quick_Check=Maybe}"))),
        "properties": distinct,
        "run_starts": list(runs),
        "run_properties": [distinct.index(key) for key in runs.values()],
    }


def write(name: str, document: dict[str, Any]) -> None:
    """Write compact JSON with a line for each entry of a table, so that a new CLDR release gives a readable diff."""

    def render(value: Any) -> str:
        if isinstance(value, dict):
            return "{\n" + ",\n".join(f"{render(key)}:{render(item)}" for key, item in value.items()) + "\n}"
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    (OUTPUT / name).write_text(render(document) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", type=Path, help="the folder that holds the three CLDR packages")
    parser.add_argument("unihan", type=Path, help="Unihan_OtherMappings.txt.bz2")
    arguments = parser.parse_args()
    cldr = Cldr(arguments.packages)
    write("alphabets.json", alphabets(cldr, bz2.decompress(arguments.unihan.read_bytes()).decode()))
    write("characters.json", characters(cldr))
    shutil.copyfile(cldr.packages / "cldr-core/LICENSE", OUTPUT / "LICENSE-Unicode.txt")


if __name__ == "__main__":
    main()
