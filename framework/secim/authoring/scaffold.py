"""A new plugin package, from the templates."""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import jinja2

from secim.api.registry import HOOKS, installed
from secim.errors import InputError

_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")


@dataclass(frozen=True)
class Scaffold:
    """The names in a package that offers one component."""

    name: str
    kind: str

    @classmethod
    def of(cls, name: str, kind: str) -> Scaffold:
        """Check that a package for this name would install, and clash with nothing."""
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a plugin. Start with a letter, and use a to z, digits and "
                "hyphens, as in my-filter"
            )
        scaffold = cls(re.sub("^secim[-_]", "", name), kind)
        for offer in installed().offers(kind):
            if offer.component.name == scaffold.name:
                raise InputError(
                    f"{offer.plugin} offers a {kind} {scaffold.name!r} already. Choose another name"
                )
        if find_spec(scaffold.package):
            raise InputError(
                f"a package {scaffold.package} is installed already. Choose another name"
            )
        return scaffold

    @property
    def project(self) -> str:
        return f"secim-{self.name}"

    @property
    def package(self) -> str:
        return self.project.replace("-", "_")

    @property
    def class_name(self) -> str:
        words = [*self.package.split("_")[1:], self.kind]
        return "".join(map(str.capitalize, words[:-1] if words[-2] == self.kind else words))

    @property
    def base(self) -> str:
        """The class that the component subclasses."""
        return {"solver": "ReductSolver", "split": "Splitter"}.get(
            self.kind, self.kind.capitalize()
        )

    @property
    def source(self) -> str:
        """The file that holds the component."""
        return f"src/{self.package}/__init__.py"

    def files(self, folder: Path) -> dict[Path, bytes]:
        """The package's files, at their places in `folder`."""
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("secim.authoring"),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
        )
        sources = {
            "pyproject.toml": "pyproject.toml",
            "README.md": "README.md",
            self.source: f"{self.kind}.py",
            f"tests/test_{self.package}.py": f"test_{self.kind}.py",
        }
        return {
            folder / file: templates.get_template(f"{template}.jinja")
            .render(plugin=self, hook=HOOKS[self.kind])
            .encode()
            for file, template in sources.items()
        }
