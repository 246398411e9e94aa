"""AMD's test programs, unpacked from the machine's Debian mirror with the libc that they need."""

import getpass
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"


@dataclass(frozen=True)
class Release:
    """A release of ROCm, and the Debian suite that has it."""

    rocm: int
    suite: str
    soname: int
    folder: Path

    def find(self, name: str) -> Path:
        return next(path for path in (self.folder / "root").rglob(name) if path.stat().st_size)

    def unpack(self) -> None:
        if (self.folder / "done").exists():
            return
        lists, debs = self.folder / "apt", self.folder / "debs"
        (lists / "partial").mkdir(parents=True, exist_ok=True)
        debs.mkdir(exist_ok=True)
        sources = self.folder / "sources.list"
        sources.write_text(f"deb [signed-by={KEYS}] {mirror()} {self.suite} main\n")
        settings = {
            "Dir::State::Lists": lists,
            "Dir::State::status": "/dev/null",
            "Dir::Cache": lists,
            "Dir::Etc::SourceList": sources,
            "Dir::Etc::SourceParts": "/dev/null",
            "APT::Sandbox::User": getpass.getuser(),
        }
        apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
        roc, hip = f"librocsparse{self.soname}", f"libhipsparse{self.soname}"
        packages = [f"{roc}-tests", f"{roc}-tests-data", hip, f"{hip}-tests", "librocsparse-dev"]
        subprocess.run([*apt, "update"], check=True)
        runtime = ["libc6", "libstdc++6", "libgcc-s1", "libgomp1"]
        subprocess.run([*apt, "download", *packages, *runtime], check=True, cwd=debs)
        for deb in debs.glob("*.deb"):
            subprocess.run(["dpkg", "-x", deb, self.folder / "root"], check=True)
        (self.folder / "done").touch()

    def loader(self, library: Path) -> list[str]:
        """The start of a command that runs a program on `library` and the stand-in for HIP."""
        ours = self.folder / "lib"
        ours.mkdir(exist_ok=True)
        link = ours / f"librocsparse.so.{self.soname}"
        link.unlink(missing_ok=True)
        link.symlink_to(library.resolve())
        hip = ours / f"libamdhip64.so.{self.rocm}"
        script = f"-Wl,--version-script={HERE / 'hip.map'}"
        subprocess.run(["gcc", "-shared", "-fPIC", script, HERE / "hip.c", "-o", hip], check=True)
        theirs = self.find("libc.so.6").parent
        # The tests look for this beside the loader, even when they are told of another file.
        (theirs / "rocsparse_test.data").touch()
        return [str(next(theirs.glob("ld-linux*"))), "--library-path", f"{ours}:{theirs}"]


def mirror() -> str:
    uris = subprocess.check_output(["apt-get", "update", "--print-uris"], text=True)
    found = re.search(r"'(\S+/debian)/dists/", uris)
    if found is None:
        raise SystemExit("apt knows no Debian mirror")
    return found[1]
