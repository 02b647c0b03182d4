"""Finding and reading the files that people write."""

from bot.files.editors import editor_schema
from bot.files.env import EnvFile, read_variables
from bot.files.forms import FileModel, Form, read_yaml
from bot.files.locating import find_yaml, shipped, yaml_files
from bot.files.problems import Problem, reworded
from bot.files.text import decode, plain_number, read_text

__all__ = [
    "EnvFile",
    "FileModel",
    "Form",
    "Problem",
    "decode",
    "editor_schema",
    "find_yaml",
    "plain_number",
    "read_text",
    "read_variables",
    "read_yaml",
    "reworded",
    "shipped",
    "yaml_files",
]
