def reducts() -> None:
    raise NotImplementedError
