"""Everything that this project adds to CLDR's alphabets, each with its reason."""

from __future__ import annotations

_ACUTE, _GRAVE, _CIRCUMFLEX = "áéíóú", "àèìòù", "âêîôû"
_TONES = _ACUTE + _GRAVE + "\u0300\u0301"
_RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
_ARABIC_BASE = "ءآأؤئابتثجحخدذرزسشصضطظعغفقلمنو"
_PERSIAN = _ARABIC_BASE + "پچژکگهیةۀ"
_URDU = _ARABIC_BASE + "پچژکگٹڈڑںھہۂۃیےۓ"
_DIALECT = ("پچڤگ", "consonants that Standard Arabic lacks")
_MAGHREBI = ("پچڤگڥڨڭݣ", "consonants that Standard Arabic lacks")
_HONG_KONG_FORMS = ("兑悦敓温爲税脱藴蜕説醖鋭閲", "forms that are standard in Hong Kong and newer than Python's codec")
_PLAIN = ("", "a-z alone")
_PHILIPPINE = ("ñ", "Spanish names")

# Letters by `language-Script` that everyday spelling uses, and that CLDR calls auxiliary or leaves out.
_GAPS = {
    "acm-Arab": _DIALECT,
    "aeb-Arab": _MAGHREBI,
    "af-Latn": ("äíóúüý", "emphasis and the diaeresis"),
    "afb-Arab": _DIALECT,
    "ak-Latn": ("ãõ", "nasal vowels in Fante"),
    "apc-Arab": _DIALECT,
    "ar-Arab": ("ڤٱ", "v in names, and the alef wasla of quotations from the Quran"),
    "arq-Arab": _MAGHREBI,
    "ary-Arab": _MAGHREBI,
    "arz-Arab": _DIALECT,
    "az-Latn": ("\u0307", "what software makes of İ in lower case"),
    "bal-Arab": (_URDU + "ۏݔ", "Urdu and Arabic loans keep their spelling"),
    "bg-Cyrl": ("ѝ", "the pronoun, as against the conjunction и"),
    "bgn-Arab": (_PERSIAN + "يې", "Persian loans keep their spelling"),
    "bjn-Latn": ("é", "tells the two e apart"),
    "ceb-Latn": _PHILIPPINE,
    "ckb-Arab": ("ھ", "the usual form of h"),
    "cv-Cyrl": ("ăĕçÿ", "Latin stand-ins that most keyboards force"),
    "da-Latn": ("é", "én, idé and imperatives"),
    "el-Grek": ("ʹ", "the numeral sign, after NFC"),
    "fa-Arab": ("ۀ", "the ezafe after a final he"),
    "gaa-Latn": ("ãĩũ\u0303", "nasal vowels"),
    "gn-Latn": (_ACUTE + "ýꞌ¿¡", "stress, the glottal stop and Spanish punctuation"),
    "gsw-Latn": ("àèéëìòù", "vowel quality in Alsatian and Swiss spellings"),
    "hr-Latn": ("âô", "tell homographs apart: sâm, kôd"),
    "ht-Latn": ("àé", "à before n, and é in the older spelling"),
    "ig-Latn": (_TONES + "ñńǹḿ\u0304", "tone marks, and ñ for ṅ"),
    "kea-Latn": (_ACUTE + "âêô", "stress"),
    "ks-Arab": ("ئۍێ", "palatalisation and vowels"),
    "ky-Cyrl": ("вфцщь", "in the alphabet, for loans"),
    "lb-Latn": ("èêîôöûü", "German and French loans"),
    "lmo-Latn": (_GRAVE + "éóöü", "stress and rounded vowels"),
    "mg-Latn": ("ñ", "the velar nasal"),
    "mk-Cyrl": ("ѐѝ", "tell homographs apart"),
    "mzn-Arab": ("إى", "vowels that Persian does not write"),
    "nl-Latn": ("èê", "hè, scène, enquête"),
    "nn-Latn": ("èê", "tell homographs apart: lèt, vêr"),
    "os-Cyrl": ("æ", "the Latin stand-in for ӕ that nearly all text uses"),
    "pa-Arab": (_URDU + "ݨࣇ", "Shahmukhi has all of Urdu's letters"),
    "ps-Arab": ("كھۀ", "forms of k and h on Afghan and Pakistani keyboards"),
    "pt-Latn": ("ü", "Brazilian spelling until 2009"),
    "qu-Latn": (_ACUTE + "¿¡", "irregular stress and Spanish punctuation"),
    "ro-Latn": ("şţ", "the cedilla forms of older keyboards"),
    "sah-Cyrl": (_RUSSIAN, "in the alphabet, for loans"),
    "sd-Arab": ("ئؤہۂى", "the seats of hamza, and final forms"),
    "sdh-Arab": ("ه", "the usual form of h"),
    "skr-Arab": (_URDU + "ڋڱڻ", "Urdu's letters, and the Sindhi forms of its own"),
    "tg-Cyrl": ("цщыь", "spelling until 1998, and names"),
    "tn-Latn": ("š", "in the standard spelling"),
    "tr-Latn": ("âîû\u0307", "long vowels, and what software makes of İ in lower case"),
    "ur-Arab": ("آأؤئںۂۃۓ", "everyday letters"),
    "uz-Cyrl": ("ць", "in the alphabet, for loans"),
    "vec-Latn": ("çłƚ", "the vanishing l, and ç in the older spelling"),
    "yo-Latn": ("\u0329", "the line below, which is the traditional form of the dot"),
    "yue-Hant": _HONG_KONG_FORMS,
    "zh-Hant": _HONG_KONG_FORMS,
}

# Whole alphabets, beside a-z, of widely spoken languages that CLDR has none for.
_MISSING = {
    "ace-Latn": ("èéëôö", "Acehnese vowels"),
    "av-Cyrl": (_RUSSIAN + "ӏ", "Russian's letters and the palochka"),
    "ay-Latn": ("äïñü¿¡" + _ACUTE, "long vowels, and Spanish loans and punctuation"),
    "ban-Latn": ("é", "tells the two e apart"),
    "bar-Latn": ("äöüßåàáèéòó", "German's letters and vowel quality"),
    "bci-Latn": ("ɛɔ" + _ACUTE, "open vowels and tone"),
    "bik-Latn": ("ñ" + _ACUTE + _GRAVE + _CIRCUMFLEX, "stress and the glottal stop"),
    "bug-Latn": ("é", "tells the two e apart"),
    "crh-Latn": ("âçğıİñöşü", "Turkish letters and ñ"),
    "ctg-Beng": ("", "written as Bengali is"),
    "dcc-Arab": (_URDU, "written as Urdu is"),
    "dyu-Latn": ("ɛɔɲŋ" + _TONES, "the Manding alphabet and tone"),
    "efi-Latn": ("ẹịọụñ\u0304", "dotted vowels and the velar nasal"),
    "fj-Latn": _PLAIN,
    "fon-Latn": ("ɖɛɔǎěǐǒǔ\u030c" + _TONES, "Benin's national alphabet and tone"),
    "glk-Arab": (_PERSIAN + "ۊۋيىˇ", "Persian's letters and its own vowels"),
    "hil-Latn": _PHILIPPINE,
    "hmn-Latn": _PLAIN,
    "hno-Arab": (_URDU + "ݨ", "Urdu's letters and the retroflex n"),
    "ibb-Latn": ("ẹịọụñʌəŋ\u0304", "dotted vowels and the velar nasal"),
    "ilo-Latn": _PHILIPPINE,
    "jam-Latn": _PLAIN,
    "kbd-Cyrl": (_RUSSIAN + "ӏі", "Russian's letters, the palochka and its stand-in"),
    "kg-Latn": _PLAIN,
    "kk-Latn": ("äğıİñöşūü", "the alphabet of 2021"),
    "kmb-Latn": ("âêô" + _ACUTE, "stress, as in Portuguese"),
    "kri-Latn": ("ɛɔŋ", "open vowels and the velar nasal"),
    "la-Latn": ("æœëāēīōū", "ligatures and vowel length"),
    "lah-Arab": (_URDU + "ݨࣇ", "Shahmukhi: Urdu's letters and two retroflexes"),
    "lua-Latn": _PLAIN,
    "mad-Latn": ("âèéḍṭ", "Madurese vowels and retroflexes"),
    "man-Latn": ("ɛɔɲŋ", "the Manding alphabet"),
    "men-Latn": ("ɛɔŋ", "open vowels and the velar nasal"),
    "mos-Latn": ("ãẽĩõũɛɩʋʊ\u0303", "Burkina Faso's national alphabet"),
    "pam-Latn": _PHILIPPINE,
    "sco-Latn": _PLAIN,
    "sid-Latn": _PLAIN,
    "sm-Latn": ("āēīōū", "vowel length"),
    "suk-Latn": _PLAIN,
    "tet-Latn": ("ñ" + _ACUTE, "stress"),
    "tiv-Latn": ("ô", "the open o"),
    "tk-Cyrl": (_RUSSIAN + "җңөүә", "the alphabet until 1993"),
    "tt-Latn": ("äçğıİñöşü", "the Zamanälif alphabet"),
    "tum-Latn": ("ŵ", "the bilabial w"),
    "ug-Latn": ("éëöü", "the Uyghur Latin alphabet"),
    "umb-Latn": ("ãẽĩõũñêî", "nasal vowels and the velar nasal"),
    "war-Latn": _PHILIPPINE,
}

LETTERS: dict[str, str] = {key: letters for key, (letters, _reason) in (_GAPS | _MISSING).items()}

EITHER_SCRIPT: dict[str, tuple[str, ...]] = {
    "kaa": ("Cyrl", "Latn"),
    "kok": ("Deva", "Latn"),
    "mni": ("Beng", "Mtei"),
    "shi": ("Tfng", "Latn"),
    "sr": ("Cyrl", "Latn"),
    "syl": ("Beng", "Sylo"),
    "tzm": ("Latn", "Tfng"),
    "uz": ("Latn", "Cyrl"),
    "zh": ("Hans", "Hant"),
}
"""Languages with two scripts in daily use. A tag that does not choose one allows both."""
