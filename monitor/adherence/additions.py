"""Everything that this project adds to CLDR, each with its reason."""

from __future__ import annotations

LETTERS: dict[str, tuple[str, str]] = {
    "bg-Cyrl": ("ѝ", "the pronoun, as against the conjunction и"),
    "da-Latn": ("é", "én, idé and imperatives"),
    "fa-Arab": ("ۀ", "the ezafe after a final he"),
    "mk-Cyrl": ("ѐѝ", "tell homographs apart"),
    "ro-Latn": ("şţ", "the cedilla forms of older keyboards"),
    "tr-Latn": ("âîû", "long vowels and soft consonants"),
    "ur-Arab": ("آأؤئںۂۃۓ", "everyday letters that CLDR calls auxiliary"),
    "uz-Cyrl": ("ць", "Russian loans"),
}
"""Letters by `language-Script`. An entry that CLDR lacks is a whole alphabet, beside a-z."""

EITHER_SCRIPT: dict[str, tuple[str, ...]] = {
    "sr": ("Cyrl", "Latn"),
    "uz": ("Latn", "Cyrl"),
    "zh": ("Hans", "Hant"),
}
"""Languages with two scripts in daily use. A tag that does not choose one allows both."""
