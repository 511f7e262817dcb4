def plugins() -> None:
    raise NotImplementedError
