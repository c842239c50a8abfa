"""Opening a campaign's run.json, and refusing a folder that holds another target's."""

from typing import TYPE_CHECKING

from fuzzcars.campaign.versions import installed_versions
from fuzzcars.core.corpus import CampaignFolder
from fuzzcars.core.errors import InputError
from fuzzcars.core.records import load_record
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.target import Build, Target
from fuzzcars.grammar import Grammar

if TYPE_CHECKING:
    pass


def read_record(folder: CampaignFolder, target: Target | None) -> RunRecord:
    record = load_record(folder.record, RunRecord) if folder.record.exists() else RunRecord()
    if target and record.target not in (None, target.name):
        raise InputError(
            f"{folder.root} holds a campaign of {record.target}, not of {target.name}.",
            "Choose another --out. To start from its inputs, name its queue/ as a folder of inputs.",
        )
    return record


def open_record(folder: CampaignFolder, build: Build | None, grammar: Grammar | None) -> RunRecord:
    """The folder's record, brought up to date with what this run uses."""
    record = read_record(folder, build.target if build else None)
    for draft in [*folder.root.glob(".*.draft"), *folder.findings.glob("*/.*.draft")]:
        draft.unlink()  # a kill cut its write short
    record.versions = installed_versions(build)
    if build:
        record.target, record.target_spec = build.target.name, build.target.spec
        record.target_version = build.version
    if grammar:
        record.grammar, record.grammar_sha256 = grammar.name, grammar.sha256
    return record
