const assert = require('node:assert');
const { test } = require('node:test');
const { weeklyTotal } = require('../src/roster');

test('whole hours add up', () => {
  assert.strictEqual(weeklyTotal([{ start: '09:00', end: '17:00', breakMinutes: 30 }]), '7h 30m');
});

test('shifts may start and end between hours', () => {
  assert.strictEqual(weeklyTotal([{ start: '08:15', end: '12:55', breakMinutes: 0 }]), '4h 40m');
  assert.strictEqual(weeklyTotal([{ start: '13:50', end: '18:05', breakMinutes: 10 }]), '4h 5m');
});
