update countersign.deadlines set due = $2
where stream = any(array(
    select stream from countersign.deadlines where due <= $1 order by due limit $3 for update skip locked))
returning stream, kind, due
