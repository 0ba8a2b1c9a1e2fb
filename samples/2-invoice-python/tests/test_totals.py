from invoice.totals import amount_due, subtotal


def test_subtotal_counts_every_item():
    assert subtotal([(250, 2), (100, 3)]) == 800
    assert subtotal([(40, 5)]) == 200


def test_overpaying_leaves_nothing_due():
    assert amount_due([(100, 1)], 150) == 0
