using System.Runtime.InteropServices;
using static Form.Gtk;

namespace Form;

/// <summary>A form that prints what is done to it. "buttons N" opens a window of N buttons instead.</summary>
internal static class Program
{
    private const int Rows = 150;
    private const int Accept = -3, Cancel = -6;

    // The collector must not take what only GTK refers to.
    private static readonly List<Handler> Handlers = [];
    private static nint builder;
    private static string attachment = "";

    private static void Main(string[] args)
    {
        gtk_init(0, 0);
        using var xml = new StreamReader(typeof(Program).Assembly.GetManifestResourceStream("form.ui")!);
        builder = gtk_builder_new_from_string(xml.ReadToEnd(), -1);
        if (args is ["buttons", var count])
        {
            ShowButtons(int.Parse(count));
        }
        else
        {
            ShowForm();
        }
        gtk_main();
    }

    private static void ShowButtons(int count)
    {
        for (var i = 0; i < count; i++)
        {
            gtk_container_add(Get("many"), gtk_button_new_with_label($"Button {i}"));
        }
        gtk_widget_show_all(Get("buttons"));
    }

    private static void ShowForm()
    {
        string[] ids = ["customer", "notes", "member", "country", "orders", "submit", "status", "quantity", "parcel", "van", "terms", "tabs", "billing", "shipping", "colours"];
        foreach (var id in ids)
        {
            atk_object_set_accessible_id(gtk_widget_get_accessible(Get(id)), id);
        }
        for (var i = 0; i < Rows; i++)
        {
            AddRow($"Order {i}", $"{i * 3} kg");
        }
        On("window", "destroy", _ => gtk_main_quit());
        On("submit", "clicked", _ => Submit());
        On("attach", "clicked", _ => Choose(action: 0, "_Open"));
        On("export", "activate", _ => Choose(action: 1, "_Save"));
        On("orders", "row-activated", path => Report($"opened {Text(gtk_tree_path_to_string(path))}"));
        On("orders", "button-press-event", ShowMenu);
        On("archive", "activate", _ => Report("archived"));
        On("agree", "clicked", _ => Report("agreed"));
        On("copyBilling", "clicked", _ => Report("copied billing"));
        On("copyShipping", "clicked", _ => Report("copied shipping"));
        On("van", "drag-drop", _ => Report("dropped"));
        On("more", "clicked", _ => gtk_widget_show(Get("extra")));
        AllowDrag(Get("parcel"), Get("van"));
        gtk_widget_show_all(Get("window"));
    }

    private static void Submit()
    {
        var customer = Text(gtk_entry_get_text(Get("customer")));
        var country = Text(gtk_combo_box_text_get_active_text(Get("country")));
        var member = gtk_toggle_button_get_active(Get("member")) != 0;
        var orders = gtk_tree_selection_count_selected_rows(Get("selection"));
        var file = attachment;
        Report($"submitted {customer}|{country}|{member}|{orders}|{Path.GetFileName(file)}"); // submit
    }

    private static void Choose(int action, string accept)
    {
        var dialog = gtk_file_chooser_dialog_new("Choose a file", Get("window"), action, 0);
        gtk_dialog_add_button(dialog, "_Cancel", Cancel);
        gtk_dialog_add_button(dialog, accept, Accept);
        gtk_file_chooser_set_do_overwrite_confirmation(dialog, 1);
        attachment = gtk_dialog_run(dialog) == Accept ? Text(gtk_file_chooser_get_filename(dialog)) : "";
        gtk_widget_destroy(dialog);
        Report($"chose {Path.GetFileName(attachment)}");
    }

    private static void ShowMenu(nint press)
    {
        if (gdk_event_triggers_context_menu(press) != 0)
        {
            gtk_menu_popup_at_pointer(Get("context"), press);
        }
    }

    private static void AllowDrag(nint source, nint target)
    {
        const int firstButton = 1 << 8, copy = 2, motionAndHighlight = 3;
        gtk_drag_source_set(source, firstButton, 0, 0, copy);
        gtk_drag_source_add_text_targets(source);
        gtk_drag_dest_set(target, motionAndHighlight, 0, 0, copy);
        gtk_drag_dest_add_text_targets(target);
    }

    private static void AddRow(params string[] cells)
    {
        gtk_list_store_append(Get("store"), out var row);
        var value = new Value();
        for (var column = 0; column < cells.Length; column++)
        {
            g_value_set_string(ref value, cells[column]);
            gtk_list_store_set_value(Get("store"), ref row, column, ref value);
        }
    }

    private static void Report(string text)
    {
        gtk_label_set_text(Get("status"), text);
        Console.WriteLine(text);
    }

    private static void On(string id, string signal, Action<nint> act)
    {
        Handlers.Add((_, argument) =>
        {
            act(argument);
            return 0;
        });
        g_signal_connect_data(Get(id), signal, Handlers[^1], 0, 0, 0);
    }

    private static nint Get(string id) => gtk_builder_get_object(builder, id);

    private static string Text(nint text) => Marshal.PtrToStringUTF8(text) ?? "";
}
