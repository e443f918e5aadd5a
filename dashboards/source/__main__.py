import json
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from dashboards.source import overview, pipeline, release

FOLDER = Path(__file__).parents[1]


def files() -> dict[Path, str]:
    """What each JSON file should hold."""
    built = {"overview": overview.build(), "release": release.build(), "pipeline": pipeline.build()}
    return {
        FOLDER / f"{name}.json": json.dumps(dashboard, cls=JSONEncoder, indent=2, ensure_ascii=False) + "\n"
        for name, dashboard in built.items()
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
