"""Prints the right record of each ZUGFeRD or Factur-X invoice, from the XML that its PDF embeds.

Usage: records.py FOLDER_OF_PDFS. Needs `pip install pypdf`. Nothing is worked out: each value is the XML's.
"""

import json
import sys
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from pypdf import PdfReader

# ZUGFeRD 1 has other names for some elements.
NEWER_NAMES = {
    "HeaderExchangedDocument": "ExchangedDocument",
    "ApplicableSupplyChainTradeSettlement": "ApplicableHeaderTradeSettlement",
    "ApplicablePercent": "RateApplicablePercent",
}


def embedded_xml(pdf: Path) -> Element:
    attachments = PdfReader(pdf).attachments
    root = fromstring(next(attachments[name][0] for name in attachments if name.endswith(".xml")))
    for element in root.iter():
        name = element.tag.rpartition("}")[2]
        element.tag = NEWER_NAMES.get(name, name)
    return root


def text(element: Element, path: str) -> str | None:
    found = element.findtext(f".//{path}")
    return found and found.strip()


def number(element: Element, path: str) -> float | None:
    found = text(element, path)
    return float(found) if found else None


def line(item: Element) -> dict[str, Any]:
    # The price before the discount, where the XML has both.
    has_gross_price = number(item, "GrossPriceProductTradePrice/ChargeAmount") is not None
    price = "GrossPriceProductTradePrice" if has_gross_price else "NetPriceProductTradePrice"
    return {
        "description": text(item, "SpecifiedTradeProduct/Name"),
        "quantity": number(item, "BilledQuantity"),
        "price": number(item, f"{price}/ChargeAmount"),
        "price_per": number(item, f"{price}/BasisQuantity"),
        "discount": number(item, f"{price}/AppliedTradeAllowanceCharge/ActualAmount"),
        "vat_rate": number(item, "RateApplicablePercent"),
        "amount": number(item, "LineTotalAmount"),
    }


def adjustment(element: Element) -> dict[str, Any]:
    return {
        "reason": text(element, "Reason") or text(element, "Description"),
        "vat_rate": number(element, "RateApplicablePercent"),
        "amount": number(element, "ActualAmount") or number(element, "AppliedAmount"),
    }


def record(root: Element) -> dict[str, Any]:
    settlement = next(root.iter("ApplicableHeaderTradeSettlement"))
    totals = next(child for child in settlement if child.tag.endswith("MonetarySummation"))
    adjustments = settlement.findall("SpecifiedTradeAllowanceCharge")
    charges = [it for it in adjustments if text(it, "Indicator") == "true"]
    issued = text(root, "IssueDateTime/DateTimeString") or ""
    items = root.iter("IncludedSupplyChainTradeLineItem")
    return {
        "number": text(root, "ExchangedDocument/ID"),
        "issued": f"{issued[:4]}-{issued[4:6]}-{issued[6:]}",
        "currency": text(settlement, "InvoiceCurrencyCode"),
        "seller": {
            "name": text(root, "SellerTradeParty/Name"),
            "country": text(root, "SellerTradeParty//CountryID"),
            "vat_id": text(root, "SellerTradeParty/SpecifiedTaxRegistration/ID[@schemeID='VA']"),
            "iban": text(settlement, "PayeePartyCreditorFinancialAccount/IBANID"),
        },
        # An item with no quantity is a remark between the lines.
        "lines": [line(item) for item in items if text(item, "BilledQuantity")],
        "allowances": [adjustment(it) for it in adjustments if it not in charges],
        "charges": [adjustment(it) for it in charges + settlement.findall("SpecifiedLogisticsServiceCharge")],
        "taxes": [
            {
                "rate": number(tax, "RateApplicablePercent"),
                "basis": number(tax, "BasisAmount"),
                "amount": number(tax, "CalculatedAmount"),
            }
            for tax in settlement.findall("ApplicableTradeTax")
        ],
        "net": number(totals, "TaxBasisTotalAmount"),
        "tax": number(totals, "TaxTotalAmount"),
        "gross": number(totals, "GrandTotalAmount"),
        "prepaid": number(totals, "TotalPrepaidAmount"),
        "due": number(totals, "DuePayableAmount"),
    }


for pdf in sorted(Path(sys.argv[1]).glob("*.pdf")):
    print(json.dumps({"id": pdf.stem, "record": record(embedded_xml(pdf))}, ensure_ascii=False))
