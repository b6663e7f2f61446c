"""A scripted gait, to drive a plant without a network."""

FRAME = 0.02


def stride(legs, seconds, left, right):
    """Commands at a moment of a gait with half the legs down. A side goes forward at 1 and backward at -1."""
    commands = []
    for side, direction in enumerate((left, right)):
        for place in range(legs // 2):
            phase = (seconds / 1.2 + (side + place) / 2) % 1
            commands += [0.5 + direction * (-0.5 if phase < 0.5 else 0.5), float((phase + 0.15) % 1 < 0.5)]
    return commands


def walk(plant, legs, seconds, left=1, right=1):
    """Gives each frame's sensor levels."""
    sensed = []
    for frame in range(round(seconds / FRAME)):
        plant.move(stride(legs, frame * FRAME, left, right), FRAME)
        sensed.append(plant.sense())
    return sensed
