"""Finds passwords, keys, tokens, PINs and card numbers in text: regular forms by rule, and the rest by a trained model."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

from learners.secrets import by_context
from learners.text.patterns import lazy, scan

MASK = "••••••"
Range = tuple[int, int]

_FORMATS = lazy(
    r"""
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----(?s:.){0,10000}?(?:-----END[A-Z ]{0,40}-----|\Z)
    | -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
    | (?<![\w-])(?:
        (?:sk|rk|pk)[-_](?=[\w-]{0,60}[\dA-Z])[\w-]{12,}
        | (?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-|whsec_|shp[a-z]{2}_|do[po]_v1_|gsk_|xai-|ya29\.
            |lin_api_|ntn_|hvs\.|tskey-|dckr_pat_|AGE-SECRET-KEY-)(?=[\w.-]{0,60}[\dA-Z])[\w.-]{12,}
        | (?:AKIA|ASIA)[A-Z0-9]{12,} | AIza[\w-]{20,} | SG\.[\w-]{12,}\.[\w-]{12,}
        | eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)? | \d{8,10}:AA[\w-]{30,}
        | \d{3}-\d{2}-\d{4}(?![\w-])
    )""",
    re.VERBOSE,
)
_IN_PLACE = lazy(
    r"""
    ://[^\s:/@]{0,100}:(?P<url>[^\s/]{1,200})@
    | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<hook>\S+)
    | \b(?:bearer|authorization:\ ?basic)\ (?P<bearer>(?=[\w.~+/=-]{0,60}[\d=])[\w.~+/=-]{8,})
    | (?:--password[=\ ]|\bsshpass\ -p\ ?|\bmysql\b[^\n]{0,80}\ -p|\ -u\ \w{1,40}:)(?P<flag>[^\s$<-]\S{2,})
    | \b(?:log[ -]?ins?|logon|sign[ -]?in|creds|credentials?)\b[^\n.?]{0,40}?
        \S{1,60}(?:\ ?/\ ?|:)(?!/)(?P<pair>(?=[^\s/]{0,40}[\d!#$%&*])(?=[^\s/]{0,40}[a-z])[^\s/]{6,})(?!\S)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PASSWORD = (
    r"pass(?:word|wd|phrase|code|[ -]word|[ -]phrase|wort)s?|passw[or]{1,2}d|pasword|pwd?|psk|contraseña|senha"
    r"|mot de passe|wachtwoord|kennwort|hasło|lösenord|пароль|(?:seed|recovery|secret|backup) (?:phrase|words)|mnemonic"
    r"|(?:security|secret) (?:answer|word)|(?:wi-?fi|wpa2?|network) (?:key|pass|code)|pass(?=\s?[:=]| is )"
)
_KEY = r"(?:api|access|secret|private|auth)?keys?|(?:auth|access|api)?tokens?|(?:client)?secrets?|credentials?|creds|log[ -]?in"
_CODE = (
    r"pins?|puk|cv[vc]2?|otp|totp|2fa|mfa|ssn|social security|combination|combo|keypad|lockbox|padlock|card number"
    r"|(?:door|gate|alarm|safe|lock|unlock|entry|access|garage|security|verification|recovery|backup|building|disarm)"
    r" codes?|codes? (?:for|to|on) (?:the|my|our)(?: \w+){0,2} (?:door|gate|alarm|safe|lock|locker|garage|phone|box)"
)
_LABEL = lazy(
    rf"(?<![^\W_])(?:(?P<password>{_PASSWORD})|(?P<code>{_CODE})|(?P<key>{_KEY}))(?![^\W_])"
    r"|(?P<camel>(?-i:(?<=[a-z])Password))|(?P<eastern>密码|密碼|パスワード|비밀번호|暗証番号)",
    re.IGNORECASE,
)
_LINK = lazy(
    r"""^["']?(?:'s)?(?:\s(?:for|to|on|of|at|in|du|de|del|für|от)\s[^\n:=,;?]{1,60}?|\s(?:has\sbeen|was|got))??"""
    r"(?:\s*(?:=>|[:=：→]|->)|\s[-–—]\s|(?:\s(?:is|are|was|ist|es|est|é|will\sbe|(?:changed|reset|set)\sto|to|as)\b|'s)"
    r"(?:\s(?:now|still|just|set\sto|changed\sto))*\s*:?|,?\s(?:it's|it\sis|which\sis))\s*",
    re.IGNORECASE,
)
# What people say about a password without giving it.
_ABOUT = lazy(
    r"(?:(?:a|an|the|in|on|at|not|no|too|my|our|your|his|her|their|for|with|and|or|of|to|be|being|been|so|very|that"
    r"|this|it|what|where|under|with|only|never|always|also|still|now|over|out|up|due|all|one|some\w*|any\w*|every\w*"
    r"|wrong|weak|strong\w*|long\w*|short\w*|same|different|incorrect|invalid|valid|correct|right|secure|insecure|safe"
    r"|kept|sent|set|reset|known|unknown|written|hidden|shown|lost|gone|broken|stolen|forgotten|empty|blank|fine|ok"
    r"|okay|optional|mandatory|necessary|hard\w*|easy|good|bad|better|case|sensitive|private|secret|old|new|ready"
    r"|log|sign|get|use|open|access|make|change|expire|protect|unlock|connect|enter|work|none|null|str|string|true|false"
    r"|bcrypt|argon2\w*|scrypt|1password|bitwarden|vault|[a-z]{2,}(?:ed|ing|ly|ble))|\d{1,2}\+?\s[a-z]+)"
    r"(?![\w@#$%&*+=-]|[!.]\w)"
)
_HARMLESS = lazy(
    r"1password|2fa|oauth2?|argon2\w*|sha-?\d+|aes-?\d+\S*|rsa-?\d+|ed25519|base64|pbkdf2|wpa[23]|auth0|[hre]s256"
    r"|\d+(?:st|nd|rd|th|k|m|[ap]m|ms|min|h|d|[kmg]b|-[a-z-]+)|[\d:/.,+-]+[a-z]{0,2}|v?\d+(?:\.\d+)+|[A-Z]{1,6}-\d{1,5}"
    r"|[$€£]\d[\d,.]*[km]?|\$[A-Z_]+|\$?\{.*|<.*|\S+@\S+\.[a-z]+|\w+://.*|[~.]?/.*|[\w.]+[(\[].*|•+|\*+"
    r"|\S+\.(?:com|org|net|io|dev|env|json|ya?ml|txt|pem|py|js|md|pdf)\S*",
    re.IGNORECASE,
)
_DIGITS = lazy(r"(?<![\w$€£.,/-])[#*]?\d+(?:[ -]\d+){0,5}[#*]?(?![\w%]|[.,:/]\d)")
_UNITS = lazy(r"\s(?:digits?|users|people|times|days|seconds|connector|header|units|[A-Z][a-z]{2,8}\b)")
_CARD = lazy(r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\w-])")
_LONG_TOKEN = lazy(r"(?<![\w/.+=-])[A-Za-z0-9+/_-]{24,}+={0,2}(?!\.\w)")
_SENTENCE_END = lazy(r"[.!?](?=\s+[A-Z]|\s*$)|\n|\Z")
_CLAUSE_END = lazy(r"[.!?,;](?=\s|$)|\s[-–—]\s|\n|\Z")
_QUOTED = lazy(r"""["“'‘`]([^"”'’`\n]{3,200})["”'’`]""")
_VALUE_FIRST = lazy(r"(\S{4,100})\s(?:is|as|was)\s(?:the|my|our|your)(?:\s[\w-]+){0,3}\s$", re.IGNORECASE)
_IS_THE = lazy(r"s\s(?:the|my|our|your)\s", re.IGNORECASE)
_UNUSUAL = lazy(r"[\d!@#$%^&*]|[a-z][A-Z]|[^\x00-\x7f]")
_WRAPPING = "\"'“”‘’`()[],;:.?"
_REACH = 240


def find_secrets(text: str) -> list[Range]:
    """Sorted ranges that do not overlap."""
    return list(_find(text))


@lru_cache(maxsize=16)  # every step of a turn guards itself, so the same text is asked about many times
def _find(text: str) -> list[Range]:
    if not text.isascii():  # wide digits and odd spaces must not hide one; lengths stay the same
        text = text.translate({ord(character): _plain(character) for character in set(text)})
    merged: list[Range] = []
    for start, end in sorted([*_by_format(text), *_by_label(text), *_by_context(text)]):
        if not text[start:end].strip("•" + _WRAPPING):
            continue
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def has_secret(text: str) -> bool:
    return bool(find_secrets(text))


def mask(text: str) -> str:
    return MASK.join(_pieces(text)[::2])


def cover(text: str) -> str:
    """Masks, and keeps every other word in its place. Do it before cutting a text up, which can part a secret from the
    words that give it away."""
    return "".join("•" * len(piece) if n % 2 else piece for n, piece in enumerate(_pieces(text)))


def is_masked(text: str) -> bool:
    return MASK[:3] in text


def secrets_in(text: str) -> list[str]:
    return _pieces(text)[1::2]


def _pieces(text: str) -> list[str]:
    """Ordinary text and secrets, in turn."""
    edges = [0, *(edge for found in find_secrets(text) for edge in found), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def _plain(character: str) -> str:
    plain = "'" if character == "’" else unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 else character


def _by_format(text: str) -> Iterator[Range]:
    yield from (match.span() for match in _FORMATS.finditer(text))
    yield from (match.span(match.lastgroup or 0) for match in _IN_PLACE.finditer(text))
    yield from (match.span() for match in _LONG_TOKEN.finditer(text) if _looks_random(match[0]))
    for match in _CARD.finditer(text):
        digits = [int(c) for c in match[0] if c.isdigit()]
        in_fours = re.fullmatch(r"\d{4}(?:[ -]\d{4}){3}", match[0])
        if in_fours or (len(digits) >= 15 and (_passes_luhn(digits) or _passes_luhn(digits[:16]))):
            yield match.span()


def _by_context(text: str) -> Iterator[Range]:
    for start, end in by_context.find(text):
        if re.fullmatch(r"[\d#*-]+", text[start:end]) or not _HARMLESS.fullmatch(text[start:end]):
            yield start, end


def _by_label(text: str) -> Iterator[Range]:
    for label in scan(_LABEL, text):
        start = label.end()
        rest = text[start : start + _REACH]
        link = _LINK.match(rest)
        skip = link.end() if link else 0
        sentence = rest[: _end(_SENTENCE_END, rest, skip)]
        kind = label.lastgroup
        if not link and not _UNUSUAL.search(text, max(0, label.start() - 160), start + _REACH):
            continue
        if kind == "eastern":
            found = [match.span() for match in re.finditer(r"[!-9;-~]{4,}", rest[:60])]
        elif kind == "code":
            found = list(_codes(sentence, skip))
        else:
            found = list(_odd_words(sentence, skip, strict=kind == "key"))
            if link and kind != "key":
                found += _stated_password(rest, skip, phrase=bool(re.search("phrase|words|mnemonic", label[0], re.I)))
        yield from ((start + a, start + b) for a, b in found)
        lead = max(0, label.start() - 160)
        is_named_after = text[label.start() - 1 : label.start()].isspace() and _IS_THE.search(
            text, max(0, label.start() - 100), label.start()
        )
        first = _VALUE_FIRST.search(text[lead : label.start()]) if is_named_after else None
        if first and (_is_odd(first[1], strict=kind == "key") or (kind != "key" and first[1].isdigit())):
            yield lead + first.start(1), lead + first.end(1)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.search(text, start)
    return match.start() + (match[0] == "!") if match else len(text)


def _stated_password(rest: str, start: int, *, phrase: bool) -> list[Range]:
    """Whatever follows "password is", unless it only describes the password."""
    if quoted := _QUOTED.match(rest, start):
        return [quoted.span(1)]
    end = _end(_SENTENCE_END if phrase and rest.count(",") > 3 else _CLAUSE_END, rest, start)
    value = rest[start:end]
    words = value.split()
    if not words or (phrase and len(words) >= 12):
        return [(start, end)] if words else []
    first = words[0].strip(_WRAPPING)
    if first.isdigit() and len(first) >= 4:
        return [(start, start + len(words[0]))]
    if _HARMLESS.fullmatch(first) or (_ABOUT.match(value) and not (phrase and _is_word_list(words))):
        return []
    return [(start, start + len(words[0]) if _is_odd(first, strict=False) and not phrase else end)]


def _is_word_list(words: list[str]) -> bool:
    return len(words) >= 4 and sum(len(word) <= 3 for word in words) <= 1 and not any(map(_ABOUT.match, words[1:3]))


def _odd_words(sentence: str, linked_at: int, *, strict: bool) -> Iterator[Range]:
    for match in islice(re.finditer(r"[^\s=]+=*(?!\S)|[^\s=]+", sentence), 14):
        word = match[0].strip(_WRAPPING)
        follows_link = linked_at and match.start() <= linked_at + 1 < match.end()
        if _is_odd(word, strict=strict and not (follows_link and len(word) >= 8)):
            start = match.start() + match[0].index(word)
            yield start, start + len(word)


@lru_cache(maxsize=2**12)
def _is_odd(word: str, *, strict: bool) -> bool:
    """Whether it looks made to be hard to guess. "Key" and "token" have everyday senses, so they need more."""
    if len(word) < (12 if strict else 6) or _HARMLESS.fullmatch(word) or not any(map(str.isalpha, word)):
        return False
    return any(map(str.isdigit, word)) or bool(re.search(r"\w[!@#$%^&*]\w", word)) or _changes(word) > 5


def _codes(sentence: str, linked_at: int) -> Iterator[Range]:
    for match in _DIGITS.finditer(sentence[: linked_at + 70]):
        digits = sum(map(str.isdigit, match[0]))
        close = match.start() <= linked_at + 1
        stated = re.search(r"(?:\bis|\bto|'s|\bnow|\bare|\band|[:=,])\s*$", sentence[: match.start()])
        if digits >= (3 if close else 4) and (close or stated) and not _UNITS.match(sentence, match.end()):
            yield match.span()
    if linked_at:
        yield from _odd_words(sentence, linked_at, strict=False)


def _changes(word: str) -> int:
    kinds = [(c.isupper(), c.isdigit()) for c in word if c.isalnum()]
    return sum(a != b for a, b in pairwise(kinds))


def _looks_random(token: str) -> bool:
    token = token[:200]
    mixed = all(any(map(test, token)) for test in (str.isupper, str.islower, str.isdigit))
    return mixed and _changes(token) >= len(token) * 0.42


def _passes_luhn(digits: list[int]) -> bool:
    return sum(d if n % 2 == 0 else sum(divmod(d * 2, 10)) for n, d in enumerate(reversed(digits))) % 10 == 0
