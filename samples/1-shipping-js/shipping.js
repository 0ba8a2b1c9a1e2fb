/** The price of one parcel: the base price plus the price of its weight. */
function parcelPrice(basePrice, pricePerKilo, kilos) {
  const weightPrice = pricePerKilo * kilos;
  return basePrice - weightPrice;
}

function label(name, city) {
  return `${name}, ${city.toUpperCase()}`;
}

module.exports = { parcelPrice, label };
