import pytest


@pytest.fixture(scope="session")
def c_program(command, root, tmp_path_factory):
    """Builds the core with CMake alone; returns a call that pipes samples through a program."""
    build = tmp_path_factory.mktemp("c")
    command("cmake", "-S", root, "-B", build, "-DPPG_CHECKED=ON")
    command("cmake", "--build", build, "--target", "filter_probe", "heart_rate")

    def run(name, argument, samples):
        text = "\n".join(map(repr, samples.tolist()))
        return command(build / name, argument, input=text).stdout.splitlines()

    return run
