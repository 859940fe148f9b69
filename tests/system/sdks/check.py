"""Checks a file of sent bodies, and that the same checks refuse those bodies once they are spoiled."""

import copy
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from judges import JUDGES, REFUSALS, Body

Place = tuple[str | int, ...]

# The SDKs take any JSON under these keys: a schema, a call's arguments or result, a model's own options.
FREE_FORM = {
    "schema",
    "input_schema",
    "parameters",
    "responseJsonSchema",
    "parametersJsonSchema",
    "json",
    "args",
    "response",
    "additionalModelRequestFields",
    "metadata",
}


def read(file: Path) -> dict[tuple[str, str], list[Body]]:
    """The bodies for each judge."""
    bodies = defaultdict(list)
    for line in sorted(set(file.read_text().splitlines())):
        sent = json.loads(line)
        keys = [key for key in JUDGES if key[0] == sent["provider"] and sent["path"].endswith(key[1])]
        if not keys:
            sys.exit(f"no SDK judges {sent['provider']} at {sent['path']}")
        bodies[keys[0]].append(json.loads(sent["body"]))
    return bodies


def objects(value: Any, place: Place = ()) -> Iterator[tuple[Place, Body]]:
    """Each object whose fields the protocol fixes."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from objects(item, (*place, index))
    elif isinstance(value, dict):
        yield place, value
        for key, member in value.items():
            is_arguments = key == "input" and isinstance(member, dict)
            if key not in FREE_FORM and not is_arguments:
                yield from objects(member, (*place, key))


def spoiled(bodies: list[Body]) -> Iterator[tuple[str, Body]]:
    """Each kind of object with an unknown field, and each nested option moved up to the top."""
    seen = set()
    for body in bodies:
        for number, (place, original) in enumerate(objects(body)):
            kind = (tuple(key for key in place if isinstance(key, str)), tuple(original))
            if kind in seen:
                continue
            seen.add(kind)
            changed = copy.deepcopy(body)
            list(objects(changed))[number][1]["unheard_of"] = 1
            yield f"an unknown field in {place}", changed
            for key in original if len(place) == 1 and place != ("body",) else ():
                changed = copy.deepcopy(body)
                changed[key] = changed[place[0]].pop(key)
                yield f"{key} moved out of {place[0]}", changed


def refusal(judge: Callable[[Body], None], body: Body) -> Exception | None:
    try:
        judge(body)
    except REFUSALS as error:
        return error
    return None


def main(file: Path) -> int:
    bodies, faults = read(file), []
    for key, judge in JUDGES.items():
        name, own = " ".join(key), bodies[key]
        if not own:
            faults.append(f"{name}: no test sent a body")
        faults += [f"{name}: {error}\n{json.dumps(body)}" for body in own if (error := refusal(judge, body))]
        wrong = list(spoiled(own))
        missed = [how for how, body in wrong if not refusal(judge, body)]
        faults += [f"{name}: the check passes {how}" for how in missed]
        print(f"{name:48}{len(own):3} bodies; refused {len(wrong) - len(missed)} of {len(wrong)} spoiled ones")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
