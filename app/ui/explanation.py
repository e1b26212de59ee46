"""An explanation in words and as fields."""

from glovebench.core.recognise.contract import Explanation


def explanation_text(found: Explanation) -> str:
    verdict = f"spoke {found.word.text}" if found.word else "no word"
    lines = [
        f"{found.start_s:8.2f} {found.end_s:8.2f}  {verdict}: {found.reason}",
        "likeliest: " + ", ".join(f"{label} {share:.0%}" for label, share in found.likeliest),
    ]
    if found.departures:
        ways = (f"{channel} {way} ({size:.1f})" for channel, way, size in found.departures)
        lines.append(f"against {found.likeliest[0][0]}, in usual deviations: {', '.join(ways)}")
    return ("\n" + " " * 19).join(lines)


def explanation_fields(found: Explanation) -> dict[str, object]:
    return {
        "start": round(found.start_s, 4),
        "end": round(found.end_s, 4),
        "spoken": found.word.text if found.word else None,
        "reason": found.reason,
        "likeliest": [{"label": label, "share": round(p, 4)} for label, p in found.likeliest],
        "departures": [
            {"channel": channel, "way": way, "deviations": round(size, 2)}
            for channel, way, size in found.departures
        ],
    }
