#!/usr/bin/env python3
"""Counts the tokens of the invoice's prompt schema and of its JSON Schema, indented and compact.

Usage: prompt_tokens.py [TOKENIZER ...]   Needs `pip install 'tokenizers>=1'`.
A tokenizer is the name of a model on the Hugging Face hub.
"""

import json
import subprocess
import sys
from pathlib import Path

from tokenizers import Tokenizer

DEFAULT_TOKENIZERS = ["HuggingFaceTB/SmolLM2-1.7B-Instruct", "openai-community/gpt2"]


def main(names: list[str]) -> None:
    command = ["cargo", "run", "-q", "-p", "repair-measure", "--example", "invoice_schema"]
    texts: list[str] = json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))
    print("| Tokenizer | Prompt schema | Indented JSON Schema | Ratio | Compact | Ratio |\n" + "| --- " * 6 + "|")
    for name in names:
        tokenizer = Tokenizer.from_pretrained(name).compile()
        prompt, indented, compact = (len(tokenizer.encode(text, add_special_tokens=False).ids) for text in texts)
        print(f"| {name} | {prompt} | {indented} | {prompt / indented:.2f} | {compact} | {prompt / compact:.2f} |")


if __name__ == "__main__":
    main(sys.argv[1:] or DEFAULT_TOKENIZERS)
