import pytest
from small_corpora import conll09

# Each sentence as the corpus has it, and as a system that makes one error of every kind labelled it.
PAIRS = [
    (
        """Ann Ann N _ 2 SBJ _ A0 \n gave give V _ 0 ROOT give.01 _ \n Bo Bo N _ 2 IOBJ _ A2
        the the D _ 5 DET _ _ \n key key N _ 2 OBJ _ A1""",
        """Ann Ann N _ 2 SBJ _ A0 \n gave give V _ 0 ROOT give.01 _ \n Bo Bo N _ 2 IOBJ _ A1
        the the D _ 5 DET _ A1 \n key key N _ 2 OBJ _ _""",
    ),
    (
        "Bo Bo N _ 2 SBJ _ A0 \n ran run V _ 0 ROOT run.02 _ \n home home N _ 2 DIR _ _",
        "Bo Bo N _ 2 SBJ _ _ \n ran run V _ 0 ROOT run.01 _ \n home home N _ 1 NMOD _ A1",
    ),
    (
        "Ann Ann N _ 2 SBJ _ A0 \n sleeps sleep V _ 0 ROOT sleep.01 _",
        "Ann Ann N _ 2 SBJ _ A0 \n sleeps sleep V _ 0 ROOT sleep.01 _",
    ),
]


@pytest.fixture
def saved(store):
    """The default store, with run 1 of that system and run 2 of a perfect one."""
    gold, system = (
        conll09(name, *side) for name, side in zip(["gold.txt", "system.txt"], zip(*PAIRS, strict=True), strict=True)
    )
    store.save_score(gold, system)
    store.save_score(gold, gold, name="perfect")
    return store
