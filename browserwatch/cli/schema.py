"""The `schema` command, which prints the JSON Schema of monitors.yaml."""

import json

from browserwatch.cli.common import DEFAULT_CONFIG, ConfigOption, DataOption


def schema(config: ConfigOption = DEFAULT_CONFIG, data: DataOption = None) -> None:
    """Print the file's JSON Schema, for completion and checks in an editor.

    Save it beside the file, and start the file with: # yaml-language-server: $schema=monitors.schema.json

    Example: browserwatch schema > monitors.schema.json
    """
    from browserwatch.config.schema import json_schema

    print(json.dumps(json_schema(), indent=2))
