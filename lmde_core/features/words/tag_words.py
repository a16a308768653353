"""The words by which a description in brackets is told from speech in brackets."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


def _forms(verbs: str) -> frozenset[str]:
    """Each verb with -s and -ing. The misspellings that this also makes never occur."""
    return frozenset(
        form
        for verb in verbs.split()
        for form in (
            verb,
            f"{verb}s",
            f"{verb}es",
            f"{verb.removesuffix('e')}ing",
            f"{verb}{verb[-1]}ing",
        )
    )


# What aligners and recognisers write. These count only as a tag's whole text.
SILENCE_CODES = _words("sp sil sl p eps dummy nsn ns br lg cg ls ln mn nib nv spk sta int")
SPEECH_CODES = _words("""
    spn unk oov usb bracketed unknown hesitation overlap speech foreign foreignlanguage
""")
# A transcriber's remarks on the words beside them, which take no time.
REMARKS = _words("sic phonetic emphasisadded")
OVERLAPS = _words("""
    overlapping overlaps overlapped overlappingspeech overlappingtalk overlappingvoices
    overlappingconversation overlappingdialogue overtalk overtalking talkingovereachother
    simultaneousspeech interrupting interrupts interposing
""")

UNINTELLIGIBLE = _words("""
    inaudible unintelligible unclear indistinct indistinctly indiscernible incomprehensible
    indecipherable untranscribed crosstalk speaking speaks mumbles mumbling mutters
    muttering redacted unverständlich unv onverstaanbaar incompréhensible ininteligible
    ininteligível inaudível incomprensibile неразборчиво 不明 聞き取れず 聞き取り不能 听不清 聽不清
""")

NOISES = _forms("""
    laugh chuckle giggle snicker cough sneeze sniff sniffle snort snore sigh gasp groan grunt moan
    breath breathe inhale exhale yawn gulp swallow hiccup burp smack click clap cheer whistle hum
    sob scream pant nod shrug beep bleep buzz rustle clatter clack clink bang slam knock thud creak
    squeak crackle rumble bark chirp honk pause noise
""") | _words("""
    silence silent blank nospeech nonspeech nonverbal laughter applause music static inbreath
    outbreath inhalation exhalation throat throatclear lipsmack vocalsound vocnoise footsteps
    chatter background microphone typing ringing rings crying cries singing sings whispers
    whispering smiles smiling
    noaudio nosound noresponse
    musik musique música musica muziek muzyka музыка müzik موسيقى संगीत เพลง ดนตรี 音楽 音乐 音樂 음악
    lacht lachen lachend gelächter gelach rire rires rit risa risas ríe risos risata risate
    skratt смех смеётся смеется ضحك हँसी हंसी หัวเราะ 笑 笑い 笑い声 笑声 笑聲 웃음
    צחוק צוחק צוחקת צוחקים يضحك تضحك ضحكة خنده ہنسی হাসি சிரிப்பு నవ్వు γέλιο γέλια γελάει
    śmiech smích smiech smeh smijeh смях сміх сміється nevetés nevet râsete râde juokas smiekli
    naurua nauru nauraa naurahtaa naer griner skrattar hlátur riures rialles riso risadas
    risada rindo ridono riendo ríen gülüşmeler gülüyor güler gülme kahkaha tertawa ketawa tawa
    tawanan cười kicheko 大笑
    מוזיקה מוסיקה μουσική hudba музика musiikkia musikk
    applaus beifall applaudissements aplausos applausi аплодисменты تصفيق तालियाँ 拍手 掌声 掌聲 박수
    hustet husten räuspert räuspern seufzt atmet hoest kucht zucht toux tousse soupir tose suspiro
    кашель 咳 咳払い 咳嗽 息 ため息 叹气 기침 한숨
    geräusch geräusche lärm geluid ruis bruit bruits ruido ruído rumore шум 雑音 噪音 噪声 소음
    stille stilte pauze silencio silêncio silenzio pausa тишина пауза 沈黙 無音 沉默 静音 침묵
""")

# These are often spoken too, so they count only in a tag that is a whole annotation.
NOISE_SOURCES = _words("""
    audio sound sounds door phone telephone bell engine traffic wind rain thunder siren
    alarm keyboard mic tap tapping ring tone crowd audience birds instrumental vocal garbage
""")

RESPONSES = _words("""
    yeah yea yeh yes yep yup yah ya no nope nah ok okay right alright sure oh ooh ah aha uh um er
    erm eh huh hm hmm hum mm mmm m mhm mmhm mhmm uhhuh wow really exactly true good well so
    ja jaja nee nein genau doch ach oui ouais non sí si sim vale claro да ага угу हाँ जी نعم
    うん うんうん はい ええ そう へえ 嗯 嗯嗯 对 對 好 是 哦 啊 ครับ ค่ะ 네 응
""")

# A description has none of these, and does not begin with a determiner.
TALK = _words("""
    i you we they it me us that this what why how who there is are was were am be been do does did
    don didn doesn isn can could would will have had not but if because just very think know mean
    like said which ich wir ist ik wij je nous est c yo es
""")
DETERMINERS = _words("""
    a an the my your his her our their this that some any no der die das de het le la les el il
""")
