"""Imports changedetection.io's restock watches, which follow the product data in a page."""

from typing import Any

from browserwatch.importers.drafts import MonitorDraft
from browserwatch.importers.fields import FieldReader

_COUNTS_AS_IN_STOCK = "InStock|InStoreOnly|LimitedAvailability|OnlineOnly|PreSale"
_SWITCHES = ("filter_text_added", "filter_text_removed", "filter_text_replaced", "track_ldjson_price_data")


def fill(draft: MonitorDraft, watch: FieldReader, own: Any, tags: list[dict[str, Any]], in_browser: bool) -> None:
    """Sets the draft's price and stock values.

    Depending on the release, the settings are in the watch, in its `restock_settings`, or in a file (`own`).
    """
    oldest = {
        "in_stock_processing": "in_stock_only" if watch.flag("in_stock_only", True) else "all_changes",
        "follow_price_changes": watch.flag("follow_price_changes", True),
    }
    overriding = [tag for tag in tags if tag.get("overrides_watch")]
    from_tags = (tag.get("processor_config_restock_diff") or tag.get("restock_settings") for tag in overriding)
    given = next(from_tags, None) or own or watch.take("restock_settings") or oldest
    settings = FieldReader(given, draft.notes, "restock_settings")
    stock, seen = settings.keyword("in_stock_processing"), watch.nested("restock")

    values: dict[str, Any] = {}
    follows_price = settings.flag("follow_price_changes")
    if stock != "off":
        # `availability` fails the check if the data is gone, where `in_stock` would just be false.
        values["availability"] = {"product": "availability", "alert": "never"}
        values["in_stock"] = {"product": "availability", "regex": _COUNTS_AS_IN_STOCK, "type": "exists"}
        values["in_stock"] |= {} if stock == "all_changes" else {"alert": "increase"}
        if "availability" not in seen:
            draft.notes.append(
                "Stock is read from the page's product data, not guessed from its words. "
                "If `check` finds none, select the node that shows it."
            )
    alert = _price_conditions(draft, settings)
    values["price"] = {"product": "price"} | ({"optional": True} if values else {})
    values["price"]["alert"] = alert if follows_price else "never"
    draft.keys |= {"values": values} | ({} if in_browser else {"javascript": False})
    watch.discard(_SWITCHES)
    settings.finish()


def _price_conditions(draft: MonitorDraft, settings: FieldReader) -> list[Any]:
    limits = {"below": settings.number("price_change_min"), "above": settings.number("price_change_max")}
    percent = settings.number("price_change_threshold_percent")
    if bounds := [{kind: limit} for kind, limit in limits.items() if limit]:
        draft.notes.append("A price alerts once on passing its limit, not on each further move beyond it.")
        draft.notes += ["`price_change_threshold_percent` was left out: the limits decide."] * bool(percent)
        return bounds
    return [{"moves_by": f"{percent:g}%"}] if percent else ["increase", "decrease"]
