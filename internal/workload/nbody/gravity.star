# Newton's gravity with Plummer's softening, and G = 1.

def pair(target, source):
    """A target is x, y and z, and a source has its mass as well. Returns the target's acceleration and potential."""
    d = [source[k] - target[k] for k in range(3)]
    inverse = rsqrt(d[0] * d[0] + (d[1] * d[1] + (d[2] * d[2] + softening * softening)))
    depth = source[3] * inverse
    pull = depth * (inverse * inverse)
    return [pull * d[0], pull * d[1], pull * d[2], -depth]
