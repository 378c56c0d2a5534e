"""Reads the CSV files that kembench writes."""

import csv


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))
