"""JDKs as package managers lay them out, and argument files as each Java program reads them."""

import locale
import sys

import pytest

from pracrepair.errors import EnvironmentFault
from pracrepair.toolchain.jdk import Jdk, default_jdk, installed_jdks, tool_jdk, write_argument_file


def install(home, version):
    jdk = Jdk(home)
    jdk.program("javac").parent.mkdir(parents=True)
    jdk.program("javac").touch()
    (home / "release").write_text(f'JAVA_VERSION="{version}.0.1"\n')
    return jdk


@pytest.mark.parametrize("inside", ["libexec/openjdk.jdk/Contents/Home", "libexec", "../elsewhere"])
def test_a_home_of_links_stands_for_the_jdk_behind_them(tmp_path, monkeypatch, inside):
    keg = Jdk(tmp_path / "openjdk@17")
    real = install((keg.home / inside).resolve(), 17)
    keg.program("javac").parent.mkdir(parents=True)
    keg.program("javac").symlink_to(real.program("javac"))
    monkeypatch.setenv("JAVA_HOME", str(keg.home))
    assert (keg.version, default_jdk()) == (17, real)
    monkeypatch.setenv("PRACREPAIR_JAVA_HOME", str(keg.home))
    assert tool_jdk() == real


def test_a_jdk_in_a_mac_users_own_library_is_found(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert install(tmp_path / "Library/Java/JavaVirtualMachines/temurin-21/Contents/Home", 21) in installed_jdks()


@pytest.fixture
def on_japanese_windows(tmp_path, monkeypatch):
    def written(argument, **options):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            patch.setattr(locale, "getencoding", lambda: "cp932")
            write_argument_file(tmp_path / "arguments", [argument], **options)
        return (tmp_path / "arguments").read_bytes()

    return written


def test_on_windows_each_program_gets_the_encoding_that_it_reads(on_japanese_windows, tmp_path):
    assert on_japanese_windows("表") == b'"\x95\\\\"'
    assert on_japanese_windows("表", javac=install(tmp_path / "17", 17)) == b'"\x95\\"'
    assert on_japanese_windows("表", javac=install(tmp_path / "21", 21)) == '"表"'.encode()


def test_a_path_that_the_code_page_cannot_hold_is_named(on_japanese_windows):
    with pytest.raises(EnvironmentFault, match=r"given C:/Zoë/b\.jar, because .* cp932, has no 'ë'"):
        on_japanese_windows("C:/a.jar;C:/Zoë/b.jar;C:/c.jar")
