"""What the demo's users say to a voice assistant, and how often each language is spoken."""

SHARES = {"en-US": 24, "hi-IN": 20, "es-MX": 12, "de-DE": 9, "ja-JP": 9, "ko-KR": 8, "fr-FR": 7, "ar-EG": 6, "uk-UA": 5}

PHRASES = {
    "en-US": (
        "Stop",
        "Call the office",
        "How long until the pasta is ready?",
        "Remind me to water the plants on Sunday",
        "Tell Sam that the train is late and that they should start dinner without me",
    ),
    "hi-IN": (
        "रुको",
        "पंखा चला दो",
        "आज शाम बारिश होगी क्या?",
        "माँ को WhatsApp पर संदेश भेजो",
        "मुझे याद दिलाना कि दफ़्तर से लौटते समय दूध, चावल और सब्ज़ी लेकर आना है",
    ),
    "es-MX": (
        "Sí",
        "Baja el volumen",
        "¿A qué hora cierra la panadería?",
        "Añade limones a la lista del súper",
        "Avísale a mi hermana que llegaré después de las ocho porque hay mucho tráfico",
    ),
    "de-DE": (
        "Weiter",
        "Licht aus",
        "Wie spät fährt der nächste Bus?",
        "Stell die Heizung im Büro auf zwanzig Grad",
        "Schreib der Werkstatt, dass ich das Fahrrad erst übermorgen früh abholen kann",
    ),
    "ja-JP": (
        "はい",
        "音量を上げて",
        "駅までの道を教えて",
        "三分のタイマーをかけて",
        "金曜日の午後に歯医者の予約を入れておいてください",
    ),
    "ko-KR": ("그만", "불 꺼 줘", "다음 노래 틀어 줘", "지금 부산은 몇 도야?", "퇴근할 때 세탁소에 들르라고 알려 줘"),
    "fr-FR": (
        "Arrête",
        "Plus fort",
        "Où est la pharmacie la plus proche ?",
        "Réveille-moi à six heures et quart",
        "Préviens l'école que nous serons en retard à cause de la grève des transports",
    ),
    "ar-EG": ("توقف", "افتح الستائر", "كم الساعة الآن في القاهرة؟", "ذكرني بموعد الطبيب يوم الخميس"),
    "uk-UA": ("Далі", "Увімкни радіо", "Чи буде сьогодні сніг?", "Додай хліб і яйця до списку покупок"),
}

HINDI_IN_URDU_SCRIPT = ("رکو", "پنکھا چلا دو", "آج شام بارش ہوگی کیا؟", "ماں کو پیغام بھیجو")

# Everyday violations: short, noisy audio heard as another language.
MISHEARINGS = ("ありがとう", "네, 맞아요", "Спасибо", "好的", "Dziękuję", "Não", "ใช่ค่ะ")
