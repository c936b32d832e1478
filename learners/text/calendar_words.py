"""English names of months and days, which look like names of people and are not."""

from learners.text.patterns import lazy

_DATE_WORD = lazy(
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?|september|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thur?s?|fri",
    0,
)


def is_date_word(word: str) -> bool:
    return bool(_DATE_WORD.fullmatch(word.lower()))
