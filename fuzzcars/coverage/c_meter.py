"""Coverage of a C target, by llvm-cov."""

import os
from pathlib import Path

from fuzzcars.core.errors import BrokenRunError
from fuzzcars.core.records.coverage import FileCoverage, Totals
from fuzzcars.core.target import Build
from fuzzcars.targets.builds import matching_files
from fuzzcars.targets.process_group import run

_SYSTEM_FOLDERS = [Path("/usr/include"), Path("/usr/lib")]


class CMeter:
    def __init__(self, build: Build, scratch: Path) -> None:
        self._build = build
        self._scratch = scratch
        self._root = Path(build.source_root or "")
        self._measured = matching_files(self._root, build.target.measure)
        self.command = [build.replayer or ""]
        self.environment = {"LLVM_PROFILE_FILE": f"{scratch}/%p%c.profraw"}

    def features(self, edges: bytes) -> int:
        return int.from_bytes(edges, "little")

    def forget(self) -> None:
        for profile in self._scratch.glob("*.profraw"):
            profile.unlink()

    def files(self, with_lines: bool) -> list[FileCoverage]:
        profile = self._scratch / "merged.profdata"
        _llvm("llvm-profdata", "merge", "-sparse", "-o", profile, *self._scratch.glob("*.profraw"))
        detail = "-skip-functions" if with_lines else "-summary-only"
        lcov = _llvm("llvm-cov", "export", "-format=lcov", detail, f"-instr-profile={profile}", *self.command)
        files = [self._parse(record) for record in lcov.split("end_of_record\n")[:-1]]
        return [file for file in files if file.totals.lines_total and self._counts(Path(file.path))]

    def _parse(self, record: str) -> FileCoverage:
        fields: dict[str, str] = {}
        covered: list[int] = []
        missed: list[int] = []
        for line in record.split("\n"):
            key, _, value = line.partition(":")
            fields[key] = value
            if key == "DA":
                number, hits = value.split(",")
                (missed if hits == "0" else covered).append(int(number))
        path = Path(fields["SF"]).resolve()
        totals = Totals(*(int(fields.get(key, 0)) for key in ("LH", "LF", "BRH", "BRF")))
        name = path.relative_to(os.path.commonpath([path, self._root]))
        return FileCoverage(str(name), str(path), totals, covered, missed)

    def _counts(self, path: Path) -> bool:
        if self._measured:
            return any(map(path.is_relative_to, self._measured))
        # A harness with no other sources holds the code under test itself.
        is_driver = len(self._build.objects) > 1 and str(path) == self._build.target.harness
        return not is_driver and not any(map(path.is_relative_to, _SYSTEM_FOLDERS))


def _llvm(*command: str | Path) -> str:
    result = run(command)
    if result.returncode:
        fix = f"Check that {command[0]} and clang are of the same version, and that the disk has room."
        raise BrokenRunError(f"{command[0]} failed: {result.stderr.strip()}", fix)
    return result.stdout
