"""seed.py TARGET FOLDER: writes FOLDER/seeds and FOLDER/words from the project's own tests."""

import hashlib
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONGEST = 2000
CRON = r'(?:[\d*,/L-]+ ){3}(?:[\w*,/#-]+ ){2}[A-Z][\w/]+'
MODEL = r'YYYY|HH24|MON|[90],?[90.]{2}|TM9?|XX'


def unescape(text):
    return text.encode().decode('unicode_escape').encode('latin-1', 'replace')


def read(*patterns):
    return [path.read_text() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def c_strings(*patterns):
    for source in read(*patterns):
        for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', re.sub(r'"\s+"', '', source)):
            yield re.sub(r'\\(["\\])', r'\1', text.replace('\\n', '\n').replace('\\t', '\t'))


def all_strings():
    yield from c_strings('tests/engine/*.c')
    for transcript in read('tests/sql/*.slt'):
        yield from re.findall(r"'([^'\n]+)'", transcript)


def sql_seeds():
    """Each record of the transcripts, after the statements that made the objects that it names."""
    for transcript in read('tests/sql/*.slt'):
        makers = {}
        for sql in re.findall(r'^(?:statement|query).*\n((?:(?!----).+\n)+)', transcript, re.M):
            needs = []
            for word in re.findall(r'\w+', sql.lower()):
                needs += [need for need in makers.get(word, []) if need not in needs]
            needs.append(sql)
            yield ';\n'.join(needs)
            for name in re.findall(r'\bcreate\b[a-z ]*? (?:table|view|stream|task|stage|schema|pipe'
                                   r'|function|procedure|sequence|role|format) (\w+)', sql.lower()):
                makers[name] = needs


def json_seeds():
    return (text for text in all_strings() if text.startswith(('{', '[', '"')))


def delimited_seeds():
    for text in c_strings('tests/engine/test-import.c', 'tests/engine/test-loading.c'):
        if '\n' in text:
            yield from (f'{letters}\n{text}' for letters in ('?', '', 'q', 'qeh'))


def cron_seeds():
    for text in all_strings():
        for cron in re.findall(CRON, text):
            yield from (f'{cron}\n{time}' for time in (1804896000, 1825570000))


def formats_seeds():
    strings = [text for text in all_strings() if len(text) < 50]
    for before, text in zip(strings, strings[1:]):
        if re.search(MODEL, text) and re.search(r'\d', before):
            yield f'{text}\n{before}'
        elif re.match(r'\d+[-/:.]\d', text):
            yield f'\n{text}'


WORDS = {
    'sql': ['engine/syntax/*.c', 'engine/function/*.c', 'engine/statement/*.c', 'engine/load/*.c'],
    'json': ['engine/value/mr-json-*.c'],
    'delimited': ['engine/import/mr-spelling.c', 'engine/load/mr-text-input.c'],
    'cron': ['engine/value/mr-cron.c', 'engine/value/mr-calendar.c', 'tests/engine/test-cron.c'],
    'formats': ['engine/value/mr-time-*.c', 'engine/value/mr-number-*.c'],
}


def main(target, folder):
    kept = (ROOT / 'tests/fuzz/corpus' / f'{target}.txt').read_text().splitlines()
    found = globals().get(f'{target}_seeds', list)()
    seeds = [unescape(line) for line in kept] + [text.encode() for text in found]
    (folder / 'seeds').mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        if len(seed) <= LONGEST:
            (folder / 'seeds' / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    words = {word for word in c_strings(*WORDS.get(target, []))
             if re.fullmatch(r'[A-Z_$\d ]{2,40}|[\w/]{2,30}', word, re.A)}
    (folder / 'words').write_text(''.join(f'"{word}"\n' for word in sorted(words | {'\\x0a'})))


if __name__ == '__main__':
    main(sys.argv[1], Path(sys.argv[2]))
