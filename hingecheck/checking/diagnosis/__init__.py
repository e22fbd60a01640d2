def diagnose(session, survey, shown):
    return [], []
