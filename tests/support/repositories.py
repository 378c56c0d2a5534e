"""Scratch git repositories."""

import subprocess


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    settings = ["-c", "commit.gpgsign=false", "-c", "protocol.file.allow=always"]
    command = ["git", *identity, *settings, *arguments]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit_all(folder):
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")
