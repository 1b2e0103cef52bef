# For a matrix of your own: --set workload.matrix=FILE.mtx. Without one it is the Laplacian of a square grid.
cutthrough: 1
description: A sparse matrix times a vector, as a stream program
workload:
  kind: stream
  params: {side: 100}
  source: |
    def laplacian(side):
        entries = []
        for i in range(side * side):
            near = [j for j in (i - side, i + side) if 0 <= j and j < side * side] + [j for j in (i - 1, i + 1) if j // side == i // side]
            entries += [(i, i, 4)] + [(i, j, -1) for j in near]
        return [side * side] * 2 + [array(part) for part in zip(*entries)]

    def operands():
        m = matrix()
        rows, columns, row, column, value = (m.rows, m.columns, m.row, m.column, m.value) if m else laplacian(params["side"])
        return row, column, value, array([1 + i % 7 for i in range(columns)]), zeros(rows)

    def multiply(a, x):
        return [a[0] * x[0]]

    def program():
        row, column, value, x, y = operands()
        run(scatter_add(apply(multiply, read(value), gather(x, read(column))), y, read(row)))
        metric("largest", max([abs(y[i]) for i in range(len(y))]))
        return y
