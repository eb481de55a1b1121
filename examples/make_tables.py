"""Writes the example tables beside this file. Every row is invented."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

# category: share of payments, median amount
CATEGORIES = {
    "groceries": (0.34, 38),
    "restaurants": (0.24, 29),
    "fuel": (0.16, 62),
    "electronics": (0.14, 240),
    "travel": (0.12, 480),
}
CURRENCIES = {"DE": "EUR", "FR": "EUR", "GB": "GBP", "US": "USD"}
# position: what is wrong there
PAYMENT_FAULTS = {
    57: {"fee": 900.0},
    203: {"amount": 18400.0},
    318: {"currency": "XAU"},
    466: {"category": "groceries", "online": False, "amount": 1750.0, "fee": 24.75},
    590: {"items": 140},
    731: {"amount": np.nan},
    874: {"fee": -35.0},
}
# district: price of a square metre, kilometres from the centre
DISTRICTS = {
    "Old Town": (6900, 1.0),
    "Riverside": (5600, 2.5),
    "University": (4700, 3.5),
    "Northfield": (3500, 7.0),
    "Docklands": (3000, 9.0),
}
# position: the factor by which the price was mistyped
PRICE_FAULTS = {88: 10, 301: 0.1, 512: 3}

# name: zip code, city
CUSTOMERS = {
    "Alder Dental Care": ("60614", "Chicago"),
    "Birchwood Library": ("53703", "Madison"),
    "Corner Street Bakery": ("60607", "Chicago"),
    "Eastgate Motors": ("48226", "Detroit"),
    "Fairview Primary School": ("55401", "Minneapolis"),
    "Harbor Legal Services": ("44113", "Cleveland"),
    "Juniper Architects": ("53202", "Milwaukee"),
    "Northfield Logistics": ("46204", "Indianapolis"),
}
# code: name, price, weight in kilograms
PRODUCTS = {
    "CH-210": ("Office chair", 149.00, 12.5),
    "DK-140": ("Standing desk", 389.50, 31.0),
    "LP-305": ("Desk lamp", 34.90, 1.8),
    "MN-270": ("Monitor", 219.99, 6.2),
    "PP-500": ("Printer paper", 27.45, 11.3),
    "WB-120": ("Whiteboard", 82.75, 7.4),
}
# (position, column): what became of the cell
ORDER_FAULTS: dict[tuple[int, str], Callable[[str], str | None]] = {
    (41, "city"): lambda text: text[:2] + text[3] + text[2] + text[4:],
    (88, "total"): lambda text: f"{float(text) * 10:.2f}",
    (133, "customer"): str.upper,
    (190, "weight_kg"): lambda _: "-999",
    (247, "city"): lambda text: "Madison" if text == "Detroit" else "Detroit",
    (302, "quantity"): lambda _: "TBC",
    (356, "weight_kg"): lambda text: f"{float(text) * 2.20462:.1f}",
    (409, "order"): lambda text: text.replace("0", "O", 1),
    (478, "product"): lambda _: None,
    (551, "date"): lambda text: text.replace("2025", "2052"),
}


def with_gaps(values: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    return np.where(random.random(len(values)) < share, np.nan, values)


def payments(rows: int = 1000) -> pl.DataFrame:
    random = np.random.default_rng(0)
    shares, medians = np.array(list(CATEGORIES.values())).T
    kind = random.choice(len(CATEGORIES), rows, p=shares)
    category = np.array(list(CATEGORIES))[kind]
    country = random.choice(list(CURRENCIES), rows, p=[0.45, 0.25, 0.17, 0.13])
    currency = np.array([CURRENCIES[code] for code in country])
    amount = medians[kind] * random.lognormal(0, 0.35, rows)
    columns = {
        "id": [f"{n:06}" for n in 4100 + random.integers(1, 9, rows).cumsum()],
        "date": np.datetime64("2025-01-06") + np.sort(random.integers(0, 84, rows)),
        "category": category,
        "country": country,
        "currency": currency,
        "online": np.isin(category, ["electronics", "travel"]),
        "items": 1 + random.poisson(np.where(category == "groceries", 8, 0.7)),
        "amount": amount.round(2),
        "fee": (0.25 + amount * np.where(currency == "EUR", 0.014, 0.024)).round(2),
        "customer_age": with_gaps(random.triangular(18, 36, 78, rows).round(), 0.06, random),
    }
    for row, fault in PAYMENT_FAULTS.items():
        for name, value in fault.items():
            columns[name][row] = value
    return pl.DataFrame(columns, nan_to_null=True).cast({"customer_age": pl.Int64})


def flats(rows: int = 800) -> pl.DataFrame:
    random = np.random.default_rng(1)
    place = random.integers(len(DISTRICTS), size=rows)
    rate, distance = np.array(list(DISTRICTS.values()))[place].T
    distance = distance * random.lognormal(0, 0.25, rows)
    area = random.lognormal(np.log(68), 0.35, rows).round()
    floor, built = random.integers(0, 8, rows), random.integers(1900, 2024, rows)
    lift, balcony = (
        random.random(rows) < np.where(built > 1970, 0.85, 0.3),
        random.random(rows) < 0.5,
    )
    price = rate * area * (1 - 0.012 * distance) * (1 + 0.04 * balcony)
    price *= 1 + floor * np.where(lift, 0.015, -0.02)
    price *= 0.92 + 0.2 * ((built - 1965) / 60) ** 2
    # The table does not say which old flats were renovated, so their price has two modes.
    price *= np.where((built < 1960) & (random.random(rows) < 0.45), 0.76, 1)
    price *= random.lognormal(0, 0.04, rows)
    for row, factor in PRICE_FAULTS.items():
        price[row] *= factor
    columns = {
        "listing": [f"F-{n:04}" for n in range(1, rows + 1)],
        "district": np.array(list(DISTRICTS))[place],
        "km_to_centre": distance.round(1),
        "area": area,
        "rooms": np.maximum(1, (area / 27 + random.normal(0, 0.4, rows)).round()),
        "floor": floor,
        "lift": lift,
        "balcony": balcony,
        "built": with_gaps(built, 0.05, random),
        "price": (price / 500).round() * 500,
    }
    whole = dict.fromkeys(("area", "rooms", "built", "price"), pl.Int64)
    return pl.DataFrame(columns, nan_to_null=True).cast(whole)


def orders(rows: int = 600) -> pl.DataFrame:
    random = np.random.default_rng(3)
    customer = random.choice(list(CUSTOMERS), rows)
    product = random.choice(list(PRODUCTS), rows)
    quantity = random.integers(1, 13, rows)
    price, weight = (np.array([PRODUCTS[code][k] for code in product]) for k in (1, 2))
    table = pl.DataFrame(
        {
            "order": [f"SO-{n}" for n in range(10_401, 10_401 + rows)],
            "date": np.datetime64("2025-03-03") + np.sort(random.integers(0, 90, rows)),
            "customer": customer,
            "zip": [CUSTOMERS[name][0] for name in customer],
            "city": [CUSTOMERS[name][1] for name in customer],
            "code": product,
            "product": [PRODUCTS[code][0] for code in product],
            "quantity": quantity,
            "price": [f"{value:.2f}" for value in price],
            "total": [f"{value:.2f}" for value in quantity * price],
            "weight_kg": (quantity * weight * random.normal(1.04, 0.015, rows)).round(1),
        }
    ).cast(pl.String)
    for (row, name), slip in ORDER_FAULTS.items():
        table[row, name] = slip(table[row, name])
    return pl.concat([table[:437], table[435], table[437:]])


if __name__ == "__main__":
    orders().write_csv(Path(__file__).with_name("orders.csv"))
    payments().write_csv(Path(__file__).with_name("payments.csv"), float_precision=2)
    flats().write_csv(Path(__file__).with_name("flats.csv"))
