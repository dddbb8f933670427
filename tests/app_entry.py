"""What AppTest runs in place of app.py, whose st.App it cannot start."""

from wsdg.ui.main import main

if __name__ == "__main__":  # AppTest leaves this as the main module, which spawned processes import
    main()
