"""Opening a campaign's run.json: refusing another target's, and recalling its grammar."""

import os
from pathlib import Path

from fuzzcars.campaign.versions import installed_versions
from fuzzcars.core.errors import InputError
from fuzzcars.core.formats import format_names, split_start
from fuzzcars.core.progress import Progress
from fuzzcars.core.records import load_record
from fuzzcars.core.records.run import RunRecord
from fuzzcars.core.target import Build, Target
from fuzzcars.corpus.folder import CampaignFolder
from fuzzcars.formats import Format


def read_record(folder: CampaignFolder, target: Target | None) -> RunRecord:
    if folder.comparison.exists():
        raise InputError(f"{folder.root} holds a comparison, not a run.", "Choose another --out.")
    record = load_record(folder.record, RunRecord) if folder.record.exists() else RunRecord()
    if target and record.target not in (None, target.name):
        raise InputError(
            f"{folder.root} holds a campaign of {record.target}, not of {target.name}.",
            "Choose another --out. To start from its inputs, name its queue/ as a folder of inputs.",
        )
    return record


def open_record(folder: CampaignFolder, build: Build | None, format: Format | None) -> RunRecord:
    """The folder's record, brought up to date with what this run uses."""
    record = read_record(folder, build.target if build else None)
    for draft in [*folder.root.glob(".*.draft"), *folder.findings.glob("*/.*.draft")]:
        draft.unlink()  # a kill cut its write short
    record.versions = installed_versions(build)
    if build:
        record.target, record.target_spec = build.target.name, build.target.spec
        record.target_version = build.version
    if format:
        grammar = format.grammar
        record.grammar, record.grammar_sha256 = grammar.name, grammar.sha256
        is_the_targets = build and grammar.source == build.target.grammar
        record.chosen_grammar = None if is_the_targets else _seen_from(folder, grammar.source)
    return record


def format_of(
    folder: CampaignFolder, target: Target | None, given: str | None, progress: Progress
) -> Format | None:
    """The one given now, or else the one last given to this campaign, or else the target's."""
    source = given or _recall(folder, target, progress) or (target and target.grammar)
    return Format.load(source) if source else None


def _seen_from(folder: CampaignFolder, source: str) -> str:
    """A relative path still holds when a project moves with its campaign."""
    return (
        source if split_start(source)[0] in format_names() else os.path.relpath(source, folder.root.resolve())
    )


def _recall(folder: CampaignFolder, target: Target | None, progress: Progress) -> str | None:
    source = read_record(folder, target).chosen_grammar
    if source and split_start(source)[0] not in format_names():
        source = os.path.normpath(folder.root.resolve() / source)
        if not Path(split_start(source)[0]).is_file():
            progress.note(f"This campaign's grammar, {source}, is gone. --grammar names another.")
            return None
    if source:
        progress.note(f"Using this campaign's grammar, {source}.")
    return source
