import pytest

from fuzzcars import Cost


@pytest.mark.parametrize("name", ["acrylates", "isocyanates", "extenders"])
def test_a_class_holds_its_own_examples_and_no_others(script, name):
    classes = script("molecules").CLASSES
    kind = classes[name]
    required, permitted = kind.grammar(require_group=True), kind.grammar(require_group=False)
    for other_name, other in classes.items():
        for smiles in other.examples:
            assert permitted.holds(smiles.encode())
            assert (required.holds(smiles.encode()) and kind.includes(smiles)) == (other_name == name)


def test_figures_count_only_what_rdkit_accepts(script):
    molecules = script("molecules")
    open_ring, shown, new, no_member = "OC1CCO", "OCCCCO", "OCCO", "OC(=O)CCO"
    result = molecules.judge(
        molecules.CLASSES["extenders"], [open_ring, shown, new, "C(O)CO", no_member], Cost(attempts=8), None
    )
    assert (result.validity, result.membership, result.new, result.attempts_for_100) == (0.8, 0.6, 1, 200)
    assert result.attempts_interval[0] < 200 < result.attempts_interval[1]
    assert molecules.diversity({"CCO", "OCC"}) == 0
    assert molecules.diversity({"CCO", "c1ccccc1"}) == 1


@pytest.mark.slow
def test_a_required_group_is_in_every_molecule(measure):
    methods = measure(
        "molecules", "--methods cars --classes isocyanates --count 3 --max-tokens 12 --require-group"
    )
    result = methods["cars"]["isocyanates"]
    assert len(result["smiles"]) == 3
    assert all("N=C=O" in smiles or "O=C=N" in smiles for smiles in result["smiles"])
    assert result["validity"] == result["membership"] == 1
