"""`trust`: accept a project's settings file as it is now."""

import argparse
import logging

from pracrepair.project.copy.build_top import build_top
from pracrepair.settings import FILE_NAME, existing_folder, settings_folder, trust_file

log = logging.getLogger(__name__)


def trust(args: argparse.Namespace) -> int:
    named = existing_folder(args.project)
    file = settings_folder(named, build_top(named)) / FILE_NAME
    granted = trust_file(file) or "nothing that needs trust"
    log.info("Trusted %s until it changes. It sets %s.", file, granted)
    return 0
