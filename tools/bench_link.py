"""The RCX's link time for a generation, counted in bytes at 2400 baud, beside a download for each individual.

python -m tools.bench_link
"""

from tests.boards.rcx.link_meter import measure


def main():
    for target in ("rcx-lejos", "rcx-brickos"):
        link, trials, downloads = measure(target, generations=5)
        print(
            f"{target}: {link:.1f} s on the link, {link / trials:.1%} of {trials:.0f} s of trials; "
            f"{downloads / link:.0f} times less than {downloads:.0f} s of downloads"
        )


if __name__ == "__main__":
    main()
