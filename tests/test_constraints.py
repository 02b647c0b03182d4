import tomllib
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bot.files import shipped

PROJECT = tomllib.loads(shipped("pyproject.toml").read_text(encoding="utf-8"))["project"]


def applies(requirement, **machine):
    return not requirement.marker or requirement.marker.evaluate(machine)


@pytest.mark.parametrize(
    ("system", "processor", "kernel", "built"),
    [
        ("linux", "x86_64", "#1 SMP", {"mistralrs", "onnxruntime"}),
        ("linux", "armv7l", "#1 SMP", set()),
        ("win32", "ARM64", "10.0", {"onnxruntime"}),
        ("darwin", "x86_64", "Darwin Kernel Version 24.1.0", set()),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0", {"mistralrs"}),
        ("darwin", "arm64", "Darwin Kernel Version 23.0.0", {"mistralrs", "onnxruntime"}),
    ],
)
def test_a_library_with_no_source_package_is_asked_for_only_where_it_is_built(system, processor, kernel, built):
    machine = {"sys_platform": system, "platform_machine": processor, "platform_version": kernel}
    wanted = map(Requirement, [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["local"]])
    names = {one.name for one in wanted if applies(one, **machine, python_version="3.12")}
    assert names & {"mistralrs", "onnxruntime"} == built


def test_the_versions_pinned_for_docker_satisfy_the_project():
    lines = shipped("constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for wanted in map(Requirement, chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())):
        if not applies(wanted):
            continue
        same = (pin for pin in pins if pin.name == canonicalize_name(wanted.name) and applies(pin))
        versions = [exact.version for pin in same for exact in pin.specifier]
        assert versions and all(version in wanted.specifier for version in versions), (
            f"constraints.txt does not meet {wanted}. Renew it with the command on its second line."
        )
