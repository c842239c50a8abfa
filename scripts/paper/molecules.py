"""Sample monomers of three classes as SMILES, and have RDKit judge them."""

import itertools
import json
import statistics
from pathlib import Path
from typing import NamedTuple

import click
from experiment import POSITIVE, Names, Results, Setup, experiment, share_interval, span
from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator

from fuzzcars import Check, Cost, Grammar, Prompt, Request, SamplerSettings, Table, make_sampler
from fuzzcars.report.figures import MISSING, number, percent, ratio

SMILES = Path(__file__).with_name("smiles.lark")


class MoleculeClass(NamedTuple):
    description: str
    examples: tuple[str, ...]
    group: str
    """In SMARTS."""
    groups_needed: int
    spellings: tuple[str, ...]
    """What the grammar allows where the group is required. A star is any chain."""

    def includes(self, smiles: str) -> bool:
        molecule = Chem.MolFromSmiles(smiles)
        found = molecule.GetSubstructMatches(Chem.MolFromSmarts(self.group)) if molecule else ()
        return len(found) >= self.groups_needed

    def grammar(self, require_group: bool) -> Grammar:
        # One terminal for each character: the lexer never backs out of a longer one that matches in part.
        alternatives = (
            " ".join("chain" if character == "*" else json.dumps(character) for character in spelling)
            for spelling in (self.spellings if require_group else ["*"])
        )
        return Grammar.from_lark(f"start: {' | '.join(alternatives)}\n{SMILES.read_text()}")


CLASSES = {
    "acrylates": MoleculeClass(
        "an acrylate",
        ("C=CC(=O)OCCCC", "C=CC(=O)OCCO", "CC(C)COC(=O)C=C", "C=CC(=O)OC1CCCCC1", "C=CC(=O)OCCOC"),
        "[CH2]=[CH]C(=O)O[#6]",
        1,
        ("C=CC(=O)O*", "*OC(=O)C=C"),
    ),
    "isocyanates": MoleculeClass(
        "an isocyanate",
        ("O=C=NCCCCCCN=C=O", "CCCCN=C=O", "O=C=NC1CCCCC1", "CC(C)N=C=O", "O=C=NCCOCCN=C=O"),
        "[#6]N=C=O",
        1,
        ("O=C=N*", "*N=C=O"),
    ),
    "extenders": MoleculeClass(
        "a diol or a diamine",
        ("OCCCCO", "NCCCCCCN", "OCC(C)(C)CO", "NCCOCCN", "OCC1CCC(CC1)CO"),
        "[OX2H,NX3H2;$(*[#6]);!$(*C=O)]",
        2,
        ("O*O", "N*N"),
    ),
}


class Result(NamedTuple):
    smiles: list[str]
    cost: Cost
    shortfall: str | None
    attempts_for_100: float | None
    attempts_interval: list[float | None]
    validity: float | None
    membership: float | None
    new: int
    diversity: float | None


def diversity(molecules: set[str]) -> float | None:
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    fingerprints = [morgan.GetFingerprint(Chem.MolFromSmiles(smiles)) for smiles in sorted(molecules)]
    pairs = itertools.combinations(fingerprints, 2)
    similarities = [DataStructs.TanimotoSimilarity(*pair) for pair in pairs]
    return 1 - statistics.fmean(similarities) if similarities else None


def judge(kind: MoleculeClass, smiles: list[str], cost: Cost, shortfall: str | None) -> Result:
    valid = [Chem.MolToSmiles(molecule) for molecule in map(Chem.MolFromSmiles, smiles) if molecule]
    members = [each for each in valid if kind.includes(each)]
    low, high = share_interval(len(valid), cost.attempts) if cost.attempts else (0, 0)
    return Result(
        smiles,
        cost,
        shortfall,
        attempts_for_100=ratio(100 * cost.attempts, len(valid)),
        attempts_interval=[ratio(100, high), ratio(100, low)],
        validity=ratio(len(valid), len(smiles)),
        membership=ratio(len(members), len(smiles)),
        new=len(set(members) - set(map(Chem.CanonSmiles, kind.examples))),
        diversity=diversity(set(valid)),
    )


def run(setup: Setup, settings: SamplerSettings, name: str, require_group: bool, tokens: int) -> Result:
    kind = CLASSES[name]
    prompt = Prompt(f"Write the SMILES of another molecule that is {kind.description}.", kind.examples)
    request = Request(prompt, setup.count, check=Check(complete=kind.includes) if require_group else Check())
    sampler = make_sampler(setup.model, kind.grammar(require_group), settings, setup.seed)
    smiles = [drawn.text for drawn in sampler.run([request], tokens=tokens)]
    click.echo(f"{settings.method}, {name}: {sampler.cost} in {sampler.cost.seconds:.0f} s", err=True)
    return judge(kind, smiles, sampler.cost, sampler.shortfall)


def table(title: str, results: dict[str, Result]) -> Table:
    header = ["Method", "Samples", "Attempts for 100 valid", "95% interval", "Tokens a sample"]
    header += ["Valid", "In class", "New", "Diversity"]
    rows = [
        [
            method,
            number(len(result.smiles)),
            number(result.attempts_for_100),
            span(result.attempts_interval, number),
            number(ratio(result.cost.tokens, len(result.smiles))),
            percent(result.validity),
            percent(result.membership),
            number(result.new),
            MISSING if result.diversity is None else f"{result.diversity:.2f}",
        ]
        for method, result in results.items()
    ]
    note = "Valid: RDKit accepts it. New: distinct members of the class that the prompt does not show."
    return Table(title, header, rows, note)


@experiment(count=100, counted="molecules of each class", temperature=1.0, max_tokens=40)
@click.option("--classes", type=Names(list(CLASSES)), default=",".join(CLASSES))
@click.option("--require-group", is_flag=True, help="Allow only members of the class that RDKit accepts.")
@click.option("--token-budget", type=POSITIVE, default=100_000, help="For each method and class.")
def main(
    setup: Setup, classes: list[str], require_group: bool, token_budget: int
) -> tuple[Results, list[Table]]:
    """Compare the samplers on acrylates, isocyanates and chain extenders."""
    rdBase.DisableLog("rdApp.*")  # it would explain every molecule that it refuses
    methods: Results = {settings.method: {} for settings in setup.samplers}
    tables = []
    for name in classes:
        results = {
            str(each.method): run(setup, each, name, require_group, token_budget) for each in setup.samplers
        }
        tables.append(table(f"{name.title()}, group {'required' if require_group else 'permitted'}", results))
        for method, result in results.items():
            methods[method][name] = result._asdict()
    return methods, tables


if __name__ == "__main__":
    main()
