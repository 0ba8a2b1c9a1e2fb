def subtotal(lines):
    """Add up price times quantity over all lines of an invoice."""
    total = 0
    for price, quantity in lines:
        total += price
    return total


def amount_due(lines, paid):
    """What is left to pay, never less than zero."""
    return max(subtotal(lines) - paid, 0)
