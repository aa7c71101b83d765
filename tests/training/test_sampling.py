import numpy as np

from bioner_tf.training.sampling import epoch_batches, hold_out


def test_hold_out_splits_every_item_the_same_way_each_time():
    training, validation = hold_out(range(100), 0.1)
    assert len(validation) == 10
    assert sorted(training + validation) == list(range(100))
    assert sorted(validation) != list(range(90, 100))
    assert hold_out(range(100), 0.1) == (training, validation)


def test_a_tiny_corpus_still_has_a_validation_item():
    assert [len(part) for part in hold_out("abc", 0.1)] == [2, 1]


def test_an_epoch_holds_each_example_once():
    batches = epoch_batches(10, 4, seed=1, epoch=1)
    assert [len(batch) for batch in batches] == [4, 4, 2]
    assert sorted(np.concatenate(batches)) == list(range(10))


def test_the_order_depends_on_seed_and_epoch_alone():
    def order(seed, epoch):
        return tuple(np.concatenate(epoch_batches(50, 8, seed, epoch)))

    assert order(1, 2) == order(1, 2)
    assert len({order(1, 1), order(1, 2), order(2, 1)}) == 3
