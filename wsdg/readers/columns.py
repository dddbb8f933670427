"""Which column, or which key of an array file, plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from wsdg.support.errors import DataError, SettingsError

Picks: TypeAlias = Mapping[str, str | Sequence[str] | None]

# The usual names of each role, best first, as `plain` spells them. A plural "s" is also accepted.
_NAMES = {
    "label": "label class classes classname classlabel labelname category baglabel target gnd lbl lab y",
    "id": "id sampleid imageid filename file filepath imagepath path image name index unnamed0",
    "file_name": "filename file filepath imagepath imagefile imagename path image img video "
    "name imageid id key",
    "picture_label": "finelabel noisylabel choice classid classidx categoryid labelid cls species breed "
    "diagnosis dx groundtruth annotation",
    "measure": "width height originalwidth originalheight size status license format channel",
    "bag": "bag bagid bagname bagindex bagidx",
    "domain": "domain domainid domainname domainlabel",
    "text": "text caption description tag keyword",
    "split": "split subset partition set istest istrain isvalid isval",
    "true_label": "truelabel trueclass cleanlabel",
    "features": "feature x fts fea feat embedding emb data vector",
    "kernel": "kernel k gram kernelmatrix grammatrix",
    "class_names": "classname targetname labelname classes",
    "encoder": "encoder",
}
SAMPLE_ROLES = ("label", "id", "bag", "domain", "text", "split", "true_label")
_PICKABLE = (*SAMPLE_ROLES, "file_name", "features", "kernel", "ignore")
UNLABELLED = "unlabelled"
"""The split of samples that are there to be predicted."""
_SPLITS = {
    "train": "train training trainset trainingset trn trainval trainlist extra",
    "test": "test testing testset tst testlist holdout heldout",
    "validation": "validation val valid validate dev eval evaluation crossval valset vallist",
    UNLABELLED: "unlabelled unlabeled pred predict prediction inference",
}
_INDEX = re.compile(
    r"unnamed: \d+.*|index([._]\d+| \(\d+\))?|level_\d+|__index_level_\d+__|\.\.\.\d+|idx|row_?(id|n[a-z]*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ColumnChoice:
    """A file's columns or keys, and the one that plays each role; None where no column does."""

    candidates: Sequence[str]
    roles: dict[str, str | None]
    features: Sequence[str] = ()
    """The feature columns of a table; an array file has a ``features`` role instead."""

    def __str__(self) -> str:
        return ", ".join(f"{role}={name}" for role, name in self.roles.items() if name is not None)

    def wrong_label_warning(self, file: str, first: "ColumnChoice", picks: Picks) -> str | None:
        """A warning if its label column holds something else, given the ``first`` table of the same data.

        That is so if the first table has the column and takes its labels elsewhere, or if the first
        table has labels and this column's heading does not say that it holds any.
        """
        own, theirs = self.roles.get("label"), first.roles.get("label")
        if own is None or plain(own) in (plain(theirs or ""), plain(str(picks.get("label") or ""))):
            return None
        is_named = any(rank_as(role, own.split("/")[-1]) is not None for role in ("label", "picture_label"))
        may_be_label = theirs is None or is_named or re.fullmatch(r"column \d+", own)
        if may_be_label and plain(own) not in map(plain, first.candidates):
            return None
        return (
            f"'{file}' gives no labels: its column '{own}' is not the label of the training table. "
            "If it does hold the classes, give it the same heading."
        )


class ColumnError(DataError):
    """The columns could not be guessed. Choose among ``candidates`` and pass ``columns=`` to ``load``."""

    def __init__(self, message: str, choice: ColumnChoice | None = None) -> None:
        super().__init__(message)
        self.choice = choice or ColumnChoice((), {})

    @property
    def candidates(self) -> list[str]:
        """The names of the file's columns or keys."""
        return list(self.choice.candidates)


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def rank_as(role: str, name: str) -> int | None:
    """How usual a name is for a role, 0 being best; None if it is not one of the role's names."""
    word = plain(name)
    return next(
        (rank for rank, usual in enumerate(_NAMES[role].split()) if word in (usual, f"{usual}s")), None
    )


def is_role_name(name: str) -> bool:
    """Whether a cell looks like the heading of a column with a role."""
    return len(name) > 1 and any(rank_as(role, name) is not None for role in (*SAMPLE_ROLES, "file_name"))


def is_index_name(name: str) -> bool:
    """Whether a heading is one that pandas, R or a spreadsheet's user gives to row numbers."""
    return bool(_INDEX.fullmatch(name))


@lru_cache(maxsize=4096)
def split_named(name: str) -> str | None:
    """'train', 'test', 'validation' or ``UNLABELLED`` for any usual spelling of one."""
    word = plain(name)
    return next((split for split, words in _SPLITS.items() if word in words.split()), None)


def check_picks(picks: Picks) -> None:
    """Refuse a role that does not exist."""
    for role in picks:
        if role not in _PICKABLE:
            raise SettingsError(f"columns has no role {role!r}. The roles are {', '.join(_PICKABLE)}.")


def picked(picks: Picks, role: str, names: Sequence[str], file: str) -> list[str]:
    """The columns that the user named for a role, matched as typed or else without case and spaces."""
    wanted = picks.get(role) or []
    exact, loose = set(names), {plain(name): name for name in names if plain(name)}
    found = []
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name not in exact and plain(str(name)) not in loose:
            raise ColumnError(
                f"'{file}' has no column '{name}'. It has {listed(names)}. "
                + ("Add that feature, or rename its column." if role == "features" else "Name one of those."),
                ColumnChoice(names, dict.fromkeys(SAMPLE_ROLES)),
            )
        found.append(name if name in exact else loose[plain(str(name))])
    return found


def present(picks: Picks, names: Sequence[str], has_headings: bool) -> Picks:
    """The picks that apply to samples to predict, which may lack the label or any other role's column.

    A list of features always applies if the table has headings, so that a missing feature is an error.
    """
    known = set(map(plain, names))
    return {
        role: wanted
        for role, wanted in picks.items()
        if wanted is None
        or (role == "features" and has_headings and not isinstance(wanted, str))
        or known.issuperset(map(plain, [wanted] if isinstance(wanted, str) else wanted))
    }


def assign(names: Sequence[str], roles: Sequence[str], picks: Picks, file: str) -> dict[str, str | None]:
    """Give each role the user's pick or else the column with its most usual name, each column once."""
    chosen = {role: next(iter(picked(picks, role, names, file)), None) for role in roles if role in picks}
    taken = {*chosen.values(), *picked(picks, "ignore", names, file), *picked(picks, "features", names, file)}
    free = [name for name in names if name not in taken and (not name[-1:].isdigit() or ":" in name)]
    for role in roles:
        if role not in chosen:
            ranks = {name: rank for name in free if (rank := rank_as(role, name.split("/")[-1])) is not None}
            chosen[role] = best = min(ranks, key=ranks.__getitem__, default=None)
            free = [name for name in free if name != best]
    return {role: chosen[role] for role in roles}


def missing(role: str, file: str, choice: ColumnChoice) -> ColumnError:
    """The error for a role that is needed and has no column."""
    return ColumnError(
        f"Cannot tell which column of '{file}' holds the {role.replace('_', ' ')}. It has "
        f"{listed(choice.candidates)}. Name one '{role}', or choose it with columns={{'{role}': ...}}.",
        choice,
    )


def listed(names: Sequence[str]) -> str:
    """Both ends of a list of columns, which is where the ones that are not features sit."""
    quoted = [f"'{name[:40]}'" for name in names]
    return ", ".join(quoted if len(quoted) <= 10 else [*quoted[:5], "...", *quoted[-4:]]) or "none"
