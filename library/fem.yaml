# One explicit step of the heat equation, with linear triangles and a lumped mass.
cutthrough: 1
description: A finite-element step on an unstructured mesh, as a stream program
workload:
  kind: stream
  params: {side: 80, step: 0.05}
  source: |
    def mesh(side):
        """Returns each vertex's x, y and temperature, and each triangle's three vertices."""
        vertices, triangles = [], []
        for i in range(side * side):
            x, y = i % side + 0.2 * math.sin(i * i), i // side + 0.2 * math.cos(3 * i * i)
            vertices += [x, y, math.sin(x / 3) * math.cos(y / 5)]
            if i % side and i >= side:
                a, b, c, d = i - side - 1, i - side, i, i - 1
                triangles += [a, b, c, a, c, d] if math.sin(7 * i * i) > 0 else [a, b, d, b, c, d]
        return vertices, triangles

    def element(corners):
        """Returns the heat that flows into each corner, and its share of the mass."""
        x, y, u = corners[0::3], corners[1::3], corners[2::3]
        b = [y[i - 2] - y[i - 1] for i in range(3)]
        c = [x[i - 1] - x[i - 2] for i in range(3)]
        twice_area = b[0] * c[1] - b[1] * c[0]
        scale = -0.5 / twice_area
        flow_x = scale * (b[0] * u[0] + b[1] * u[1] + b[2] * u[2])
        flow_y = scale * (c[0] * u[0] + c[1] * u[1] + c[2] * u[2])
        return [word for i in range(3) for word in (b[i] * flow_x + c[i] * flow_y, twice_area * (1 / 6))]

    def advance(vertex, sums):
        u = vertex[2] + params["step"] * sums[0] / sums[1]
        total("heat", u * sums[1])
        return [vertex[0], vertex[1], u]

    def program():
        words, corners = mesh(params["side"])
        vertices, sums, triangles = array(words, 3), zeros(len(words) // 3, 2), read(array(corners, 3))
        run(scatter_add(apply(element, gather(vertices, triangles)), sums, triangles))
        metric("heat", run(write(apply(advance, read(vertices), read(sums)), vertices))["heat"])
        return vertices
