import tomllib
from itertools import chain

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bot.files import shipped


def test_the_versions_pinned_for_docker_satisfy_the_project():
    project = tomllib.loads(shipped("pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = shipped("constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for wanted in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        versions = [
            exact.version for pin in pins if pin.name == canonicalize_name(wanted.name) for exact in pin.specifier
        ]
        assert versions and all(version in wanted.specifier for version in versions), (
            f"constraints.txt does not meet {wanted}. Renew it with the command on its second line."
        )
