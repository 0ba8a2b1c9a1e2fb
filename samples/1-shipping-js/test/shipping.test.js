const assert = require('node:assert');
const { test } = require('node:test');
const { parcelPrice, label } = require('../shipping');

test('a parcel costs the base price plus its weight', () => {
  assert.strictEqual(parcelPrice(4, 2, 3), 10);
  assert.strictEqual(parcelPrice(5, 1, 8), 13);
});

test('a label has the city in capitals', () => {
  assert.strictEqual(label('Depot 7', 'Oslo'), 'Depot 7, OSLO');
});
