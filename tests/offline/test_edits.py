import jiwer
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.offline.edits import count_edits

sentences = st.lists(st.sampled_from(["a", "ab", "b", "ba", "aa", "서울"]), max_size=6).map(" ".join)


def edits_and_size(output):
    wrong = output.substitutions + output.deletions
    return wrong + output.insertions, wrong + output.hits


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(sentences, sentences), max_size=8))
def test_every_count_is_jiwers(pairs):
    expected = [
        (*edits_and_size(jiwer.process_words(*pair)), *edits_and_size(jiwer.process_characters(*pair)))
        for pair in pairs
    ]
    assert count_edits([pair[0] for pair in pairs], [pair[1] for pair in pairs]) == expected


def test_counts_stay_with_their_pairs_across_calls_to_jiwer():
    outputs = [" ".join(["x"] + ["y"] * (index % 7)) for index in range(450)]
    assert [edits.word_edits for edits in count_edits(["x"] * 450, outputs)] == [index % 7 for index in range(450)]
