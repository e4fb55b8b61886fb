"""The rules for naming, forgetting and exporting, from one state of a store to the next."""

import unicodedata
from dataclasses import replace

from l2pg.errors import InputError, StoreError, UnknownDomainError
from l2pg.methods import Domain, Memory, Method, method_class
from l2pg.store.manifest import Contents

MAX_NAME_CHARACTERS = 100


def clean_name(name: str) -> str:
    """Names live only inside the manifest, so any printable text will do."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"A domain's name must be printable text, not {name!r}.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"A domain's name has at most {MAX_NAME_CHARACTERS} characters.")
    return unicodedata.normalize("NFC", name.strip())


def find_domain(contents: Contents, name: str | None) -> Domain:
    memory = contents.memory
    found = memory.general if name is None else memory.domains.get(clean_name(name))
    if found:
        return found
    names = sorted(memory.domains)
    held = ", ".join(names[:20]) + (", ..." if names[20:] else "") or "no domains yet"
    if name is None:
        raise UnknownDomainError(
            f"This store has no shared classifier. Name a domain with --domain. It holds: {held}."
        )
    raise UnknownDomainError(f"The store has no domain '{name}'. It holds: {held}.")


def borrowers(memory: Memory, name: str) -> list[str]:
    return sorted(other for other, domain in memory.domains.items() if name in domain.borrowed_from)


def open_method(contents: Contents, device: str) -> Method:
    if contents.predict_only:
        raise StoreError("This store is an export, which can only predict.")
    return method_class(contents.method)(device=device)


def influences(memory: Memory, name: str) -> tuple[str, ...]:
    """The other domains whose rows shape this one's predictions. Shared weights saw them all."""
    others = memory.domains if memory.shared else memory.domains[name].borrowed_from
    return tuple(sorted(set(others) - {name}))


def check_removal(contents: Contents, name: str) -> None:
    find_domain(contents, name)
    if not open_method(contents, "cpu").separable:
        raise InputError(
            f"The method {contents.method} mixes all domains together, so it cannot remove "
            f"'{name}' exactly. Delete the whole store instead. The default method, l2pg-merge, "
            "can remove a domain."
        )


def forget(method: Method, memory: Memory, name: str) -> Memory:
    """The method rebuilds the borrowers. Their scores saw the departed rows too, and go."""
    rebuilt = borrowers(memory, name)
    memory = method.forget(memory, name)
    for other in rebuilt:
        domain = memory.domains[other]
        alone = {key: domain.scores[key] for key in ("labels", "alone") if key in domain.scores}
        domain = replace(domain, rebuilt=True, scores=alone, temperature=method.temperature)
        memory = memory.with_domain(other, domain)
    return memory


def exported(contents: Contents, name: str) -> Contents:
    """One classifier, which also answers when no domain is named, and nothing to learn from."""
    domain = find_domain(contents, name)
    arrays = contents.memory.classifier(domain).arrays
    alone = replace(domain, classifier=arrays, kept={}, borrowed_from=())
    return replace(contents, memory=Memory({name: alone}, general=alone), predict_only=True)
